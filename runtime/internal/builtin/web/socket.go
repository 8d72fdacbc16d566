package web

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/coder/websocket"
	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// maxMessageSize is the most that one WebSocket message may hold.
const maxMessageSize = 128 << 20

// socketModule is "native:web/socket".
func socketModule(e engine.Host) any {
	return map[string]any{"connect": func(address string, protocols []string, headers [][]string) any {
		options := &websocket.DialOptions{
			HTTPClient: &http.Client{Transport: transportOf(e)}, Subprotocols: protocols, HTTPHeader: http.Header{},
		}
		for _, pair := range headers {
			options.HTTPHeader.Add(pair[0], pair[1])
		}
		return connect(e, address, options)
	}}
}

func connect(e engine.Host, address string, options *websocket.DialOptions) any {
	ctx, cancel := context.WithCancel(e.Context())
	var conn *websocket.Conn // JavaScript uses it only once opened is fulfilled
	later := func(work func() (api.Value, error)) goja.Value {
		return engine.Promise(e, func(context.Context) (func() goja.Value, error) {
			result, err := work()
			return func() goja.Value {
				if data, ok := result.([]byte); ok {
					return e.Runtime().ToValue(e.Runtime().NewArrayBuffer(data))
				}
				return e.ToJS(result)
			}, coded(err)
		})
	}
	return map[string]any{
		"cancel": func() { cancel() },
		"opened": later(func() (_ api.Value, err error) {
			//nolint:bodyclose // the library closes it
			if conn, _, err = websocket.Dial(ctx, address, options); err != nil {
				return nil, err
			}
			context.AfterFunc(ctx, func() { _ = conn.CloseNow() })
			conn.SetReadLimit(maxMessageSize)
			return conn.Subprotocol(), nil
		}),
		"read": func() goja.Value {
			return later(func() (api.Value, error) {
				kind, data, err := conn.Read(ctx)
				if closed, ok := errors.AsType[websocket.CloseError](err); ok {
					return api.ObjectOf("code", float64(closed.Code), "reason", closed.Reason), nil
				} else if kind == websocket.MessageText {
					return string(data), err
				}
				return data, err
			})
		},
		"send": func(data []byte, isText bool) goja.Value {
			data, kind := slices.Clone(data), websocket.MessageBinary
			if isText {
				kind = websocket.MessageText
			}
			return later(func() (api.Value, error) { return nil, conn.Write(ctx, kind, data) })
		},
		"close": func(code int, reason string) goja.Value {
			return later(func() (api.Value, error) { return nil, conn.Close(websocket.StatusCode(code), reason) })
		},
	}
}

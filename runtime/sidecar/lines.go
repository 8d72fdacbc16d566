package sidecar

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/creachadair/jrpc2"

	"github.com/pikit-dev/pikit/api"
)

// lines is a jrpc2 channel with one message a line. A line past the size limit
// is answered with an error and skipped.
type lines struct {
	in *bufio.Reader

	mu  sync.Mutex
	out io.Writer
}

var errTooLong = fmt.Errorf("the message is longer than %d MiB", api.MaxMessageBytes>>20)

func (l *lines) Recv() ([]byte, error) {
	for {
		line, err := l.readLine()
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		if errors.Is(err, errTooLong) {
			err = l.refuse(nil, err.Error())
		} else if id, lacking := lacksMethod(line); lacking {
			err = errors.Join(err, l.refuse(id, "the request has no method"))
		} else if len(line) > 0 {
			return line, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (l *lines) readLine() ([]byte, error) {
	var line []byte
	for size := 0; ; {
		part, err := l.in.ReadSlice('\n')
		if size += len(part); size <= api.MaxMessageBytes {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if size > api.MaxMessageBytes {
			return nil, errTooLong
		}
		return line, err
	}
}

// lacksMethod finds an object that is neither a request nor a response.
func lacksMethod(line []byte) (id json.RawMessage, lacking bool) {
	var message struct{ ID, Result, Error json.RawMessage }
	if bytes.Contains(line, []byte(`"method"`)) || json.Unmarshal(line, &message) != nil {
		return nil, false
	}
	return message.ID, message.Result == nil && message.Error == nil
}

func (l *lines) refuse(id json.RawMessage, reason string) error {
	message, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": jrpc2.Errorf(jrpc2.InvalidRequest, "%s", reason)})
	if err != nil {
		return err
	}
	return l.Send(message)
}

// strayAnswer is what jrpc2 says to the late answer of a request that we gave
// up on. It carries that request's id, so the host could take it for the answer
// to one of its own.
var strayAnswer = []byte(`"error":{"code":-32600,"message":"empty method name"}}`)

func (l *lines) Send(message []byte) error {
	if bytes.HasSuffix(message, strayAnswer) {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.out.Write(append(message, '\n'))
	return err
}

// Close leaves the streams to their owner.
func (*lines) Close() error { return nil }

package wire

import (
	"testing"

	"github.com/pikit-dev/pikit/api"
)

func FuzzParseMessage(f *testing.F) {
	f.Add([]byte(`{"jsonrpc":"2.0","id":1,"result":null}`))
	f.Add([]byte(`{"jsonrpc":"2.0","id":1,"error":{"code":-32000,"message":"no","data":{"code":"BUSY"}}}`))
	f.Add([]byte(`{"jsonrpc":"2.0","id":"a","method":"extensions.ui.request","params":{"request":7}}`))
	f.Add([]byte(`[{"jsonrpc":"2.0"}]`))
	f.Fuzz(func(t *testing.T, line []byte) {
		m, err := parseMessage(line)
		if err == nil && m.method == "" && (m.result == nil) == (m.err == nil) {
			t.Errorf("%q is neither a request nor an answer, and was accepted", line)
		} else if err == nil && m.method != "" {
			answered := false
			host := newScriptedHost()
			host.receive(m.method, m.params, func(api.Value, api.Code) { answered = true })
			if request := (request{m.method, m.params}); !answered || request.trace().Len() != 1 {
				t.Errorf("%q got no answer, or left no trace", line)
			}
		}
	})
}

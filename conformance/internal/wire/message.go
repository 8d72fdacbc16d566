package wire

import (
	"errors"

	"github.com/pikit-dev/pikit/api"
)

const rpcVersion = "2.0"

// message is a request or notification if it has a method, and otherwise an answer.
type message struct {
	id     api.Value
	method string
	params *api.Object
	result api.Value
	err    error
}

// parseMessage's error completes the sentence "a line that".
func parseMessage(line []byte) (message, error) {
	value, err := api.ParseJSON(line)
	if err != nil {
		return message{}, errors.New("is not JSON")
	}
	fields, _ := value.(*api.Object)
	m := message{
		id: fields.Get("id"), method: fields.Text("method"), params: fields.Object("params"),
		result: fields.Get("result"),
	}
	failure := fields.Object("error")
	switch {
	case fields.Text("jsonrpc") != rpcVersion:
		return m, errors.New(`is no object with "jsonrpc":"2.0"`)
	case m.method != "" && m.params == nil:
		return m, errors.New("has a method and no object as params")
	case m.method == "" && (m.result == nil) == (failure == nil):
		return m, errors.New("has no method, and not exactly one of result and error")
	case failure != nil:
		number, _ := failure.Get("code").(float64)
		data, _ := api.MarshalJSON(failure.Get("data")) // it was parsed from JSON, so it can be encoded
		m.err = api.FromRPC(int(number), failure.Text("message"), data)
	}
	return m, nil
}

// response is the host's answer: a refusal if there is a code, and otherwise the result or {}.
func response(id, result api.Value, code api.Code) *api.Object {
	answer := api.ObjectOf("jsonrpc", rpcVersion, "id", id)
	if code != "" {
		number, data := api.ToRPC(&api.Error{Code: code})
		return answer.Set("error", api.ObjectOf("code", number, "message", "the scripted host refused", "data", data))
	} else if result == nil {
		result = &api.Object{}
	}
	return answer.Set("result", result)
}

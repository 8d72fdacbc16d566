package api

import (
	"context"
	"encoding/json"
	"errors"
)

// MaxMessageBytes bounds one line on the wire.
const MaxMessageBytes = 64 << 20

// JSON-RPC's own error numbers. Every other failure has rpcFailed, and its [Code] in data.code.
const (
	rpcFailed        = -32000
	rpcUnknownMethod = -32601
	rpcInvalidParams = -32602
)

type rpcData struct {
	Code Code `json:"code"`
}

// ToRPC returns the number and data of err as a JSON-RPC error.
func ToRPC(err error) (number int, data json.RawMessage) {
	code := CodeOf(err)
	if errors.Is(err, context.Canceled) {
		code = Aborted
	}
	if code != "" {
		data, _ = json.Marshal(rpcData{code}) // a string always has a JSON form
	}
	switch code {
	case UnknownMethod:
		return rpcUnknownMethod, data
	case InvalidArgument:
		return rpcInvalidParams, data
	}
	return rpcFailed, data
}

// FromRPC is the inverse of [ToRPC].
func FromRPC(number int, message string, data json.RawMessage) *Error {
	var details rpcData
	_ = json.Unmarshal(data, &details)
	switch { // data of another shape just has no code
	case details.Code != "":
	case number == rpcUnknownMethod:
		details.Code = UnknownMethod
	case number == rpcInvalidParams:
		details.Code = InvalidArgument
	}
	return &Error{Code: details.Code, Message: message}
}

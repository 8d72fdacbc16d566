package sidecar

import (
	"cmp"
	"encoding/json"
	"errors"

	"github.com/creachadair/jrpc2"

	"github.com/pikit-dev/pikit/api"
)

// This file converts between jrpc2's messages and the api's values, for both ends of the wire.

// envelopeBytes is room enough for what JSON-RPC puts around params.
const envelopeBytes = 256

func paramsOf(request *jrpc2.Request) (api.Value, error) {
	params, err := api.ParseJSON([]byte(cmp.Or(request.ParamString(), "{}")))
	if err != nil {
		return nil, api.Errorf(api.InvalidArgument, "%s: %v", request.Method(), err)
	}
	return params, nil
}

// answer turns a method's outcome into what a jrpc2 handler returns.
func answer(result api.Value, err error) (any, error) {
	if err != nil {
		number, data := api.ToRPC(err)
		return nil, &jrpc2.Error{Code: jrpc2.Code(number), Message: err.Error(), Data: data}
	}
	encoded, err := api.MarshalJSON(result)
	return json.RawMessage(encoded), err
}

func resultOf(response *jrpc2.Response) (api.Value, error) {
	return api.ParseJSON([]byte(cmp.Or(response.ResultString(), "null")))
}

// refusalOf returns the error that the other end answered with, or nil if err is of another kind.
func refusalOf(err error) *api.Error {
	if refusal, ok := errors.AsType[*jrpc2.Error](err); ok {
		return api.FromRPC(int(refusal.Code), refusal.Message, refusal.Data)
	}
	return nil
}

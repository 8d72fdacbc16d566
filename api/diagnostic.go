package api

import (
	"errors"
	"fmt"
)

// Diagnostic is a counted record of something that went wrong in, or was
// withheld from, one extension. A session keeps one for each extension, kind
// and member.
type Diagnostic struct {
	ExtensionID string `json:"extensionId"`
	Kind        string `json:"kind"`
	Member      string `json:"member"`
	Message     string `json:"message"`
	Count       int    `json:"count"`
	Stack       string `json:"stack,omitzero"`
}

// Code classifies an [Error], in Go and on the wire.
type Code string

// The error codes.
const (
	Aborted         Code = "ABORTED"
	TimedOut        Code = "TIMEOUT"
	Closed          Code = "CLOSED"
	Busy            Code = "BUSY"
	Denied          Code = "DENIED"
	NotFound        Code = "NOT_FOUND"
	InvalidArgument Code = "INVALID_ARGUMENT"
	UnknownMethod   Code = "UNKNOWN_METHOD"
	NotSupported    Code = "UNSUPPORTED"
	// Faulted ends a call that was running when an extension brought the VM or its process down.
	Faulted Code = "FAULT"
)

// Error is a failure that keeps its meaning in Go, in JavaScript and on the wire.
type Error struct {
	Code Code
	// Name is the JavaScript error's name, such as TypeError.
	Name    string
	Message string
	// Stack is set when JavaScript threw the error.
	Stack string
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an [Error] with a code.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of the [Error] in err's chain, or "".
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}

// StackOf returns the JavaScript stack of the [Error] in err's chain, or "".
func StackOf(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Stack
	}
	return ""
}

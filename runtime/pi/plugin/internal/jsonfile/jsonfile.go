// Package jsonfile reads JSON files as people save them, and writes them atomically.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/files"
)

const maxBytes = 32 << 20

// ReadText returns a regular file's text as UTF-8, unless it has more than limit bytes.
func ReadText(path string, limit int64) ([]byte, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, api.Errorf(api.InvalidArgument, "%s is not a regular file", path)
	}
	data, err := files.ReadText(path, limit)
	if _, tooLarge := errors.AsType[*files.TooLargeError](err); tooLarge {
		return nil, api.Errorf(api.InvalidArgument, "%v", err)
	}
	return data, err
}

// Read decodes a file into each target. A mistake is reported with its line.
func Read(path string, targets ...any) error {
	data, err := ReadText(path, maxBytes)
	for _, target := range targets {
		if err == nil {
			err = Parse(path, data, target)
		}
	}
	return err
}

// Parse is [Read] for text that is in memory.
func Parse(path string, data []byte, target any) error {
	at := func(offset int64) string {
		return fmt.Sprintf("%s:%d", path, 1+bytes.Count(data[:min(int(offset), len(data))], []byte("\n")))
	}
	err := json.Unmarshal(data, target)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return api.Errorf(api.InvalidArgument, "%s: this is not JSON: %v", at(max(0, syntax.Offset-1)), err)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := mismatch.Field
		if field == "" {
			field = "the file"
		}
		return api.Errorf(api.InvalidArgument, "%s: %s has a JSON %s where %s belongs", at(mismatch.Offset), field,
			mismatch.Value, kindOf(mismatch.Type))
	} else if err != nil {
		return api.Errorf(api.InvalidArgument, "%s: %v", path, err)
	}
	return nil
}

func kindOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "an array"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Int:
		return "a whole number"
	}
	return "a " + t.Kind().String()
}

// ReadVersioned is [Read] for a stored format. A missing file leaves target as it is.
func ReadVersioned(path string, version int, target any) error {
	data, err := ReadText(path, maxBytes)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var head struct{ Version int }
	if err := Parse(path, data, &head); err != nil {
		return err
	} else if head.Version != version {
		return api.Errorf(api.NotSupported, "%s has version %d, and this pikit reads only version %d", path,
			head.Version, version)
	}
	return Parse(path, data, target)
}

// Write replaces a file with value, which is anything that [api.Encode] takes.
func Write(path string, value any) error {
	text, err := api.MarshalIndented(value)
	if err != nil {
		return err
	}
	return files.Write(path, text, 0o600)
}

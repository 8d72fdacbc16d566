package pikobot

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf8"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/files"
)

// ParseFile reads JSON as an editor or a shell saves it. An error has the name and the line.
func ParseFile(name string, data []byte) (api.Value, error) {
	data = files.Text(data)
	if !utf8.Valid(data) {
		return nil, invalid("%s: this is not UTF-8 text; save it in that encoding", name)
	} else if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		return nil, invalid("%s:%d: this is not JSON: %v", name,
			1+bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n")), syntax)
	}
	value, err := api.ParseJSON(data)
	if err != nil {
		return nil, invalid("%s: %v", name, err)
	}
	return value, nil
}

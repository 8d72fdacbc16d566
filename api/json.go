package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
)

// ErrTooDeep is returned for a value that is cyclic or nested past [MaxDepth].
var ErrTooDeep = fmt.Errorf("the value is cyclic or nested more than %d levels deep", MaxDepth)

// ErrTooLarge is returned for a value with more than [MaxNodes] parts.
var ErrTooLarge = fmt.Errorf("the value has more than %d parts", MaxNodes)

// ParseJSON reads one JSON value, keeping key order.
func ParseJSON(data []byte) (Value, error) {
	p := jsonParser{tokens: json.NewDecoder(bytes.NewReader(data))}
	value, err := p.value(0)
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	if _, err := p.tokens.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("unexpected text after the JSON value")
	}
	return value, nil
}

type jsonParser struct {
	tokens *json.Decoder
	nodes  int
}

func (p *jsonParser) value(depth int) (Value, error) {
	p.nodes++
	if p.nodes > MaxNodes {
		return nil, ErrTooLarge
	} else if depth > MaxDepth {
		return nil, ErrTooDeep
	}
	token, err := p.tokens.Token()
	if err != nil {
		return nil, err
	}
	switch token {
	case nil:
		return Null, nil
	case json.Delim('['):
		return p.list(depth)
	case json.Delim('{'):
		return p.object(depth)
	}
	return token, nil
}

func (p *jsonParser) list(depth int) (Value, error) {
	list := []Value{}
	for p.tokens.More() {
		item, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := p.tokens.Token()
	return list, err
}

func (p *jsonParser) object(depth int) (Value, error) {
	object := &Object{}
	for p.tokens.More() {
		key, err := p.tokens.Token()
		if err != nil {
			return nil, err
		}
		value, err := p.value(depth + 1)
		if err != nil {
			return nil, err
		}
		object.Set(key.(string), value)
	}
	_, err := p.tokens.Token()
	return object, err
}

// MarshalJSON writes any value that [Encode] takes, by the rules of
// JSON.stringify: an undefined or function property is left out, and
// anywhere else it becomes null.
func MarshalJSON(v any) ([]byte, error) {
	value, err := Encode(v)
	if err != nil {
		return nil, err
	}
	w := &jsonWriter{}
	w.scalars = json.NewEncoder(&w.out)
	w.scalars.SetEscapeHTML(false)
	err = w.value(value, 0)
	return w.out.Bytes(), err
}

// Verbatim is JSON that [MarshalJSON] writes as it is, however deep. It has no JavaScript form.
type Verbatim []byte

type jsonWriter struct {
	out     bytes.Buffer
	scalars *json.Encoder
}

func (w *jsonWriter) value(v Value, depth int) error {
	if depth > MaxDepth {
		return ErrTooDeep
	}
	switch v := v.(type) {
	case []Value:
		w.out.WriteByte('[')
		for i, item := range v {
			if i > 0 {
				w.out.WriteByte(',')
			}
			if err := w.value(item, depth+1); err != nil {
				return err
			}
		}
		w.out.WriteByte(']')
		return nil
	case *Object:
		return w.object(v, depth)
	case Verbatim:
		w.out.Write(v)
		return nil
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return w.scalar(nil)
		}
	case bool, string:
	default:
		encoded, err := Encode(v)
		if err != nil {
			return err
		} else if encoded == Null || !hasJSON(encoded) {
			return w.scalar(nil)
		}
		return w.value(encoded, depth+1)
	}
	return w.scalar(v)
}

func (w *jsonWriter) object(o *Object, depth int) error {
	w.out.WriteByte('{')
	empty := w.out.Len()
	for key, value := range o.All() {
		if !hasJSON(value) {
			continue
		}
		if w.out.Len() > empty {
			w.out.WriteByte(',')
		}
		if err := w.scalar(key); err != nil {
			return err
		}
		w.out.WriteByte(':')
		if err := w.value(value, depth+1); err != nil {
			return err
		}
	}
	w.out.WriteByte('}')
	return nil
}

func (w *jsonWriter) scalar(v any) error {
	if err := w.scalars.Encode(v); err != nil {
		return err
	}
	w.out.Truncate(w.out.Len() - 1) // the encoder ends each value with a newline
	return nil
}

func hasJSON(v Value) bool {
	_, isLive := v.(Live)
	return v != nil && !isLive
}

// UnmarshalJSON parses data and stores it in target, as [Decode] does.
func UnmarshalJSON(data []byte, target any) error {
	value, err := ParseJSON(data)
	if err != nil {
		return err
	}
	return Decode(value, target)
}

// MarshalJSON implements json.Marshaler.
func (o *Object) MarshalJSON() ([]byte, error) { return MarshalJSON(o) }

// UnmarshalJSON implements json.Unmarshaler.
func (o *Object) UnmarshalJSON(data []byte) error {
	var parsed *Object
	if err := UnmarshalJSON(data, &parsed); err != nil || parsed == nil {
		return err
	}
	*o = *parsed
	return nil
}

// String returns the object as JSON.
func (o *Object) String() string {
	data, err := o.MarshalJSON()
	if err != nil {
		return "<" + err.Error() + ">"
	}
	return string(data)
}

// MarshalIndented is [MarshalJSON] for a person to read: indented, and with a final newline.
func MarshalIndented(v any) ([]byte, error) {
	compact, err := MarshalJSON(v)
	if err != nil {
		return nil, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, append(compact, '\n'), "", "  ")
	return indented.Bytes(), err
}

package core

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/encoding/unicode"

	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// bytesModule is "native:core/bytes".
func bytesModule(e engine.Host) any {
	vm := e.Runtime()
	return map[string]any{
		"encode": func(text goja.Value, encoding string) goja.ArrayBuffer {
			return vm.NewArrayBuffer(encode(text, encoding))
		},
		"decode":      decode,
		"utf8Length":  func(text string) int { return len(text) },
		"compare":     bytes.Compare,
		"indexOf":     bytes.Index,
		"lastIndexOf": bytes.LastIndex,
		"isUtf8":      utf8.Valid,
		"isAscii": func(data []byte) bool {
			return !slices.ContainsFunc(data, func(b byte) bool { return b >= utf8.RuneSelf })
		},
		"swap": func(data []byte, width int) {
			for group := range slices.Chunk(data, width) {
				slices.Reverse(group)
			}
		},
	}
}

// encode follows Node, which takes what it can of malformed hex and base64.
func encode(value goja.Value, encoding string) []byte {
	switch encoding {
	case "utf8":
		return []byte(value.String())
	case "hex":
		data, _ := hex.DecodeString(value.String()) // as in Node, decoding stops at the first invalid digit
		return data
	case "base64", "base64url":
		return decodeBase64(value.String())
	}
	text := value.(goja.String) // for its UTF-16 code units
	data := make([]byte, 0, text.Length())
	for i := range text.Length() {
		if encoding == "utf16le" {
			data = binary.LittleEndian.AppendUint16(data, text.CharAt(i))
		} else {
			data = append(data, byte(text.CharAt(i)))
		}
	}
	return data
}

// decodeBase64 takes both alphabets, skips other characters and stops at padding.
func decodeBase64(text string) []byte {
	digits := make([]byte, 0, len(text))
	for i := 0; i < len(text) && text[i] != '='; i++ {
		switch c := text[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9':
			digits = append(digits, c)
		case c == '+', c == '-':
			digits = append(digits, '+')
		case c == '/', c == '_':
			digits = append(digits, '/')
		}
	}
	data, _ := base64.RawStdEncoding.AppendDecode(nil, digits) // only a lone last digit fails, and it holds no byte
	return data
}

func decode(data []byte, encoding string) any {
	switch encoding {
	case "utf8":
		if !utf8.Valid(data) {
			data, _ = unicode.UTF8.NewDecoder().Bytes(data) // it replaces faults, and never fails
		}
		return string(data)
	case "hex":
		return hex.EncodeToString(data)
	case "base64":
		return base64.StdEncoding.EncodeToString(data)
	case "base64url":
		return base64.RawURLEncoding.EncodeToString(data)
	case "utf16le":
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = binary.LittleEndian.Uint16(data[2*i:])
		}
		return goja.StringFromUTF16(units)
	}
	units := make([]uint16, len(data))
	for i, b := range data {
		if encoding == "ascii" {
			b &= 0x7f
		}
		units[i] = uint16(b)
	}
	return goja.StringFromUTF16(units)
}

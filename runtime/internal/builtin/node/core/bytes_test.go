package core

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"github.com/dop251/goja"
)

func FuzzEncodings(f *testing.F) {
	f.Add([]byte("é😀"))
	f.Add([]byte("YQ=\xff\xd8"))
	vm := goja.New()
	f.Fuzz(func(t *testing.T, data []byte) {
		for encoding, lossless := range map[string]bool{
			"hex": true, "base64": true, "base64url": true, "latin1": true, "utf16le": len(data)%2 == 0,
			"utf8": utf8.Valid(data), "ascii": false,
		} {
			encode(vm.ToValue(string(data)), encoding) // any text is accepted
			if again := encode(vm.ToValue(decode(data, encoding)), encoding); lossless && !bytes.Equal(again, data) {
				t.Errorf("%s turned %x into %x", encoding, data, again)
			}
		}
	})
}

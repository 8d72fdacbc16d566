package wasm

import "testing"

func FuzzRenamingImportsKeepsTheOutline(f *testing.F) {
	f.Add(tableTools(link{module: "m", name: "t"}, funcref))
	f.Add(holder(memorySection, memory, limits(1, 300)))
	f.Add([]byte(header + "\x02\x05\xff\xff\xff\xff\x0f"))
	f.Fuzz(func(t *testing.T, code []byte) {
		first, err := outlineOf(code)
		if err != nil {
			return
		}
		second, err := outlineOf(first.withImports(first.imports))
		if err != nil || len(second.imports) < len(first.imports) || len(second.exports) != len(first.exports) {
			t.Errorf("%+v became %+v, %v", first, second, err)
		}
	})
}

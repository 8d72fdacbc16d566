package lower

import (
	"encoding/json"
	"strings"

	"github.com/go-sourcemap/sourcemap"
)

// condense keeps of a source map the start of each line of code, which is a
// statement or so. goja reads a whole map at each load, and this one is a tenth
// of the size. Only sources whose name has the suffix count.
func condense(full []byte, code, suffix string) string {
	mappings := []byte("AAAA" + strings.Repeat(";", wrapperLines)) // what has no line of its own gets the first
	// A file that holds only types or comments has no mappings, which the reader refuses.
	if original, err := sourcemap.Parse("", full); err == nil {
		number, lastLine, lastColumn := 0, 1, 0
		for text := range strings.Lines(code) {
			number++
			source, _, line, column, ok := original.Source(number, len(text)-len(strings.TrimLeft(text, " ")))
			if ok && strings.HasSuffix(source, suffix) {
				mappings = appendVLQ(appendVLQ(append(mappings, "AA"...), line-lastLine), column+1-lastColumn)
				lastLine, lastColumn = line, column+1
			}
			mappings = append(mappings, ';')
		}
	}
	return string(mappings) + "AAAA" // the reader finds nothing after the last mapping
}

func appendVLQ(data []byte, n int) []byte {
	const digits, more = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 32
	rest := n << 1
	if n < 0 {
		rest = -n<<1 | 1
	}
	for ; rest >= more; rest /= more {
		data = append(data, digits[more+rest%more])
	}
	return append(data, digits[rest])
}

// lineMap reads what [condense] wrote.
func lineMap(name, mappings string) *sourcemap.Consumer {
	// All plain data.
	data, _ := json.Marshal(map[string]any{"version": 3, "sources": []string{name}, "mappings": mappings})
	// Condense wrote it.
	lines, _ := sourcemap.Parse("", data)
	return lines
}

package files

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// TooLargeError refuses an input that is over its limit.
type TooLargeError struct {
	name  string
	limit int64
}

func (e *TooLargeError) Error() string {
	if e.limit < 1<<20 {
		return fmt.Sprintf("%s is larger than %d KiB", e.name, e.limit>>10)
	}
	return fmt.Sprintf("%s is larger than %d MiB", e.name, e.limit>>20)
}

// ReadAll reads up to limit bytes, and gives a [*TooLargeError] with the name if there are more.
func ReadAll(name string, from io.Reader, limit int64) ([]byte, error) {
	var data bytes.Buffer
	if file, ok := from.(*os.File); ok {
		info, err := file.Stat()
		if err == nil && info.Size() > limit {
			return nil, &TooLargeError{name, limit}
		} else if err == nil {
			data.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	size, err := data.ReadFrom(io.LimitReader(from, limit+1))
	if size > limit {
		return nil, &TooLargeError{name, limit}
	}
	return data.Bytes(), err
}

// Read is [ReadAll] for a file.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(path, file, limit)
}

// ReadText is [Read], followed by [Text].
func ReadText(path string, limit int64) ([]byte, error) {
	data, err := Read(path, limit)
	return Text(data), err
}

// Text drops a byte order mark, and turns the UTF-16 that one announces into UTF-8.
func Text(data []byte) []byte {
	// The decoders replace what they cannot read.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text
}

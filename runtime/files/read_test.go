package files

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheLimitIsTheLargestSizeThatIsRead(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "file"), strings.Repeat("x", 2048)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, read := range map[string]func(int64) ([]byte, error){
		"file":   func(limit int64) ([]byte, error) { return Read(path, limit) },
		"stream": func(limit int64) ([]byte, error) { return ReadAll(path, strings.NewReader(content), limit) },
	} {
		if data, err := read(2048); err != nil || string(data) != content {
			t.Errorf("%s: got %d bytes and %v", name, len(data), err)
		}
		_, err := read(2047)
		if _, ok := errors.AsType[*TooLargeError](err); !ok || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{"é{", "\ufeffé{", "\xff\xfe\xe9\x00{\x00", "\xfe\xff\x00\xe9\x00{"} {
		if got := string(Text([]byte(saved))); got != "é{" {
			t.Errorf("%q gave %q", saved, got)
		}
	}
}

package lines_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/pikit-dev/pikit/runtime/lines"
)

// However the bytes arrive, each line is there once: whole, or as an error if it is too long.
func FuzzRead(f *testing.F) {
	f.Add("\ufeff{}\r\n\n \n\"a\u2028b\"\nlast", uint16(8))
	f.Add(strings.Repeat("x", 9000)+"\nnext\n"+strings.Repeat("y", 5000), uint16(5000))
	f.Fuzz(func(t *testing.T, text string, limit uint16) {
		var want, got []string
		for line := range strings.SplitSeq(text, "\n") {
			if len(line) > int(limit) {
				want = append(want, "")
			} else if line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")); line != "" {
				want = append(want, line)
			}
		}
		for line, err := range lines.Read(iotest.HalfReader(strings.NewReader(text)), int(limit)) {
			got = append(got, string(line))
			if (err == nil) != (line != nil) {
				t.Errorf("%q comes with %v", line, err)
			}
		}
		if !slices.Equal(want, got) {
			t.Errorf("want %q, got %q", want, got)
		}
	})
}

func TestConcurrentWritesStayWhole(t *testing.T) {
	var out bytes.Buffer
	w := lines.NewWriter(&out)
	var writers sync.WaitGroup
	for range 100 {
		writers.Go(func() { w.Write("a\nb") })
	}
	writers.Wait()
	if err := w.Close(); err != nil || out.String() != strings.Repeat(`"a\nb"`+"\n", 100) {
		t.Errorf("got %q and %v", out.String(), err)
	}
}

func TestAReaderThatHasGoneIsReported(t *testing.T) {
	in, out := io.Pipe()
	_ = in.Close()
	w := lines.NewWriter(out)
	w.Write(1)
	<-w.Failed()
	w.Write(2)
	if err := w.Close(); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}

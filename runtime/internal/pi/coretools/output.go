package coretools

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/pikit-dev/pikit/api"
)

const (
	// maxStructured is how much output a program gets, half from each end.
	maxStructured = 1 << 20
	updateEvery   = 100 * time.Millisecond
)

// output gathers what a command prints, in bounded memory. Once that is more
// than a model is shown, all of it goes to a file too.
type output struct {
	mu             sync.Mutex
	head, tail     []byte
	size, newlines int
	// lastLine is the size of the last line that is not empty, and openLine that of one still unended.
	lastLine, openLine int
	file               *os.File
	fileErr            error
}

func (o *output) lines() int { return o.newlines + min(o.openLine, 1) }

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.size += len(data)
	for line := range bytes.Lines(data) {
		bare, ended := bytes.CutSuffix(line, []byte("\n"))
		o.openLine += len(bare)
		if o.openLine > 0 {
			o.lastLine = o.openLine
		}
		if ended {
			o.newlines, o.openLine = o.newlines+1, 0
		}
	}
	o.head = append(o.head, data[:min(len(data), maxStructured/2-len(o.head))]...)
	o.tail = append(o.tail, data...)
	if o.file == nil && o.fileErr == nil && (o.size > MaxBytes || o.lines() > MaxLines) {
		o.file, o.fileErr = os.CreateTemp("", "pi-bash-*.log")
		o.save(o.tail)
	} else {
		o.save(data)
	}
	if len(o.tail) > 2*maxStructured {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-maxStructured:]...)
	}
	return len(data), nil
}

func (o *output) save(data []byte) {
	if o.file != nil && o.fileErr == nil {
		_, o.fileErr = o.file.Write(data)
	}
}

func (o *output) close() {
	if o.file == nil {
		return
	} else if err := o.file.Close(); o.fileErr == nil {
		o.fileErr = err
	}
	if o.fileErr != nil {
		_ = os.Remove(o.file.Name()) // the file's name is never reported, so the partial file is useless
	}
}

func (o *output) lastBytes(n int) string { return lastBytes(string(o.tail[max(len(o.tail)-n, 0):]), n) }

// snapshot is the end of the output so far, with details if that is not all of it.
func (o *output) snapshot() (t Truncation, details *api.Object) {
	o.mu.Lock()
	defer o.mu.Unlock()
	t, details = Tail(o.lastBytes(2*MaxBytes), MaxLines, MaxBytes), api.NewObject(2)
	t.TotalLines, t.TotalBytes = o.lines(), o.size
	if t.Truncated {
		o.nameFile(details.Set("truncation", api.MustEncode(t)), "fullOutputPath", "fullOutputError")
	}
	return t, details
}

func (o *output) nameFile(into *api.Object, pathKey, errorKey string) {
	if o.fileErr != nil {
		into.Set(errorKey, o.fileErr.Error())
	} else {
		into.Set(pathKey, o.file.Name())
	}
}

// report sends an empty result, and then what is new, until stop is called.
func (o *output) report(update func(*api.Object)) (stop func()) {
	if update == nil {
		return func() {}
	}
	update(api.ObjectOf("content", []api.Value{}, "details", nil))
	done, stopped, sent := make(chan struct{}), make(chan struct{}), 0
	send := func() {
		if t, details := o.snapshot(); t.TotalBytes > sent {
			sent = t.TotalBytes
			update(textResult(t.Content, nil).Set("details", details))
		}
	}
	go func() {
		defer close(stopped)
		for {
			select {
			case <-done:
				return
			case <-time.After(updateEvery):
				send()
			}
		}
	}()
	return func() {
		close(done)
		<-stopped
		send()
	}
}

// summary is what the model is shown, once the command has ended.
func (o *output) summary() (text string, details *api.Object) {
	t, details := o.snapshot()
	if !t.Truncated {
		return t.Content, nil
	}
	first := t.TotalLines - t.OutputLines + 1
	shown := fmt.Sprintf("lines %d-%d of %[2]d", first, t.TotalLines)
	rest := "Full output: " + details.Text("fullOutputPath")
	if t.LastLinePartial {
		shown = fmt.Sprintf("last %s of line %d (line is %s)", FormatSize(float64(t.OutputBytes)), first,
			FormatSize(float64(o.lastLine)))
	} else if t.By == "bytes" {
		shown += fmt.Sprintf(" (%s limit)", FormatSize(MaxBytes))
	}
	if o.fileErr != nil {
		rest = "The rest could not be saved: " + o.fileErr.Error()
	}
	return fmt.Sprintf("%s\n\n[Showing %s. %s]", t.Content, shown, rest), details
}

// structured is what a program gets, once the command has ended.
func (o *output) structured() *api.Object {
	if o.size <= maxStructured {
		return api.ObjectOf("output", string(o.tail), "truncated", false)
	}
	head, tail := strings.ToValidUTF8(string(o.head), ""), o.lastBytes(maxStructured/2)
	result := api.ObjectOf("output", fmt.Sprintf("%s\n\n[... %d bytes omitted ...]\n\n%s", head,
		o.size-len(head)-len(tail), tail), "truncated", true)
	o.nameFile(result, "full_output_path", "full_output_error")
	return result
}

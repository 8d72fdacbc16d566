// Package record turns what a program did into a case's expectations, and writes them into its file.
package record

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/conformance/internal/match"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/spec"
)

var (
	word    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\pL[\pL\pN_]*`) })
	literal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`]*`")
	})
	// A phrase is long enough not to turn up in a program's own text by chance.
	phrase = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S \S|^[A-Z_]{4,}$`) })
)

// Wording tells the text that a case supplies from the program's own, which another program may word freely.
type Wording struct {
	texts []string
	words map[string]bool
}

// WordingOf gathers the texts of a case and of the extensions that it loads, and those that the kit supplies.
func WordingOf(c *spec.Case, supplied ...string) *Wording {
	w := &Wording{words: map[string]bool{}}
	for _, text := range slices.Concat(supplied, c.Flags) {
		w.add(text)
	}
	for _, file := range c.Sources() {
		w.addFile(file.Key, file.Value)
	}
	for _, path := range c.Paths() {
		if filepath.IsAbs(path) {
			w.addFolder(path)
		}
	}
	inputs := []api.Value{api.MustEncode(c.Models), c.Settings}
	for _, s := range c.Steps {
		input := spec.Step{
			Prompt: s.Prompt, Steer: s.Steer, FollowUp: s.FollowUp, Args: s.Args, With: s.With, Model: s.Model,
			Replies: s.Replies,
		}
		inputs = append(inputs, input.Document())
	}
	api.MapText(inputs, func(key string) string { return key }, func(text string) api.Value { return w.add(text) })
	return w
}

func (w *Wording) add(text string) string {
	w.texts = append(w.texts, strings.TrimSpace(text))
	for _, each := range word().FindAllString(text, -1) {
		w.words[each] = true
	}
	return text
}

func isCode(name string) bool {
	return slices.Contains([]string{".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".json", ".jsonl"},
		filepath.Ext(name))
}

func (w *Wording) addFile(name, content string) {
	if !isCode(name) {
		for line := range strings.Lines(content) {
			w.add(line)
		}
		return
	}
	for _, quoted := range literal().FindAllString(content, -1) {
		text := quoted[1 : len(quoted)-1]
		_ = json.Unmarshal([]byte(`"`+text+`"`), &text) // with escapes that JSON lacks, it stays as it is written
		w.add(text)
	}
}

// addFolder reads an extension that is a file or a folder. What cannot be read only makes the recording looser.
func (w *Wording) addFolder(root string) {
	const mostBytes = 1 << 20
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != root && (entry.Name() == "node_modules" || entry.Name()[0] == '.') {
			return fs.SkipDir
		} else if isCode(path) {
			content, _ := files.ReadText(path, mostBytes)
			w.addFile(path, string(content))
		}
		return nil
	})
}

// text keeps what the case supplied. Of the program's own text, it keeps only the case's phrases.
func (w *Wording) text(text string, isMessage bool) api.Value {
	isOwn := slices.ContainsFunc(word().FindAllString(text, -1), func(each string) bool { return !w.words[each] })
	if !isOwn || !isMessage && !strings.ContainsAny(text, " \n") || strings.HasPrefix(text, "<id ") {
		return text
	}
	var phrases []api.Value
	for _, given := range w.texts {
		within := func(other string) bool {
			return other != given && strings.Contains(other, given) && strings.Contains(text, other)
		}
		if phrase().MatchString(given) && strings.Contains(text, given) && !slices.ContainsFunc(w.texts, within) &&
			!slices.Contains(phrases, api.Value(given)) {
			phrases = append(phrases, given)
		}
	}
	switch len(phrases) {
	case 0:
		return match.AnyString
	case 1:
		return api.ObjectOf(match.Contains, phrases[0])
	}
	return api.ObjectOf(match.ContainsAll, phrases)
}

// Generalise returns a step's expectations with patterns for what another run, or another program, may change.
func (w *Wording) Generalise(observed *api.Object) *api.Object {
	general := &api.Object{}
	for key, value := range observed.All() {
		if value != nil && key != "error" && key != "order" && key != "never" {
			value = w.general(value, key, key == "events" || key == "client")
		}
		general.Set(key, value)
	}
	return general
}

// general changes a value that stands under key. In a list of labels, a string is one.
func (w *Wording) general(v api.Value, key string, hasLabels bool) api.Value {
	if pattern := varying(v, key); pattern != nil {
		return pattern
	}
	switch v := v.(type) {
	case nil:
		return match.Absent
	case string:
		if !hasLabels {
			return w.text(v, key == "error" || key == "errorMessage" || key == "finalError")
		}
	case []api.Value:
		items := make([]api.Value, len(v))
		for i, item := range v {
			items[i] = w.general(item, "", hasLabels)
		}
		return items
	case *api.Object:
		fields := &api.Object{}
		for name, value := range v.All() {
			fields.Set(name, w.general(value, name, false))
		}
		// A program goes on filling a reply while handlers look at it.
		if (key == "message_start" || key == "message_update") && v.Object("message").Text("role") == "assistant" {
			fields.Set("message", match.Open(api.ObjectOf("role", "assistant")))
		} else if key == "message_update" && v.Get("usage") != nil {
			fields.Set("usage", match.Any)
		}
		return fields
	}
	return v
}

// varying returns the pattern for a clock, an estimate or a part of the program's own prompt, and otherwise nil.
func varying(v api.Value, key string) api.Value {
	_, isText := v.(string)
	switch key {
	case "timestamp", "labelTimestamp", "durationMs", "tokensBefore", "estimatedTokensAfter":
		if isText {
			return match.AnyString
		} else if v != nil {
			return match.AnyNumber
		}
	case "partial", "sections", "toolSnippets", "toolGuidelines":
		if v != nil {
			return match.Any
		}
	}
	return nil
}

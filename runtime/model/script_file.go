package model

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pikit-dev/pikit/api"
)

const (
	scriptVersion  = 1
	maxScriptBytes = 4 << 20
)

type scriptFile struct {
	Version int          `yaml:"version"`
	Replies []scriptStep `yaml:"replies"`
}

type scriptStep struct {
	Expect    string `yaml:"expect"`
	Text      string `yaml:"text"`
	Thinking  string `yaml:"thinking"`
	Error     string `yaml:"error"`
	Status    int    `yaml:"status"`
	Hang      bool   `yaml:"hang"`
	Repeat    bool   `yaml:"repeat"`
	ToolCalls []struct {
		ID        string `yaml:"id"`
		Name      string `yaml:"name"`
		Arguments any    `yaml:"arguments"`
	} `yaml:"toolCalls"`
}

// LoadScript reads a script from a YAML or JSON file. It holds `version: 1`
// and `replies`, a list of [Step] whose field names begin in lower case.
func LoadScript(path string) (*Script, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxScriptBytes+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxScriptBytes {
		return nil, fmt.Errorf("%s: a script may have at most %d MiB", path, maxScriptBytes>>20)
	}
	steps, err := parseScript(string(data))
	if problem, ok := errors.AsType[yaml.Error](err); ok && problem.GetToken() != nil {
		return nil, fmt.Errorf("%s:%d: %s", path, problem.GetToken().Position.Line, problem.GetMessage())
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Script{name: path, steps: steps}, nil
}

func parseScript(text string) (steps []Step, err error) {
	defer func() { // the YAML library panics on some malformed tags
		if failure := recover(); failure != nil {
			err = fmt.Errorf("this is not valid YAML: %v", failure)
		}
	}()
	var file scriptFile
	err = yaml.UnmarshalWithOptions([]byte(strings.ReplaceAll(text, "\r\n", "\n")), &file, yaml.Strict(), yaml.UseOrderedMap())
	switch {
	case err != nil && file.Version <= scriptVersion:
		return nil, err
	case file.Version != scriptVersion:
		return nil, fmt.Errorf("a script needs `version: %d`, the only one that this pikit reads", scriptVersion)
	case len(file.Replies) == 0:
		return nil, errors.New("a script needs a list of `replies`")
	}
	budget := api.MaxNodes
	for i, reply := range file.Replies {
		step, err := reply.step(&budget)
		if err == nil && reply.Repeat && i+1 < len(file.Replies) {
			err = errors.New("it repeats, so the replies after it would never be given")
		}
		if err != nil {
			return nil, fmt.Errorf("reply %d: %w", i+1, err)
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func (s scriptStep) step(budget *int) (Step, error) {
	step := Step{Expect: s.Expect, Text: s.Text, Thinking: s.Thinking, Error: s.Error, Status: s.Status, Hang: s.Hang, Repeat: s.Repeat}
	if s.Status != 0 && (s.Status < http.StatusBadRequest || s.Status > 599) {
		return step, fmt.Errorf("status must be from 400 to 599, not %d", s.Status)
	}
	for _, call := range s.ToolCalls {
		value, err := fromYAML(call.Arguments, budget)
		arguments, isObject := value.(*api.Object)
		switch {
		case err != nil:
			return step, err
		case call.Name == "":
			return step, errors.New("a tool call needs a name")
		case !isObject && call.Arguments != nil:
			return step, fmt.Errorf("the arguments of %s must be a mapping", call.Name)
		}
		step.ToolCalls = append(step.ToolCalls, ToolCall{ID: call.ID, Name: call.Name, Arguments: arguments})
	}
	return step, nil
}

// fromYAML counts nodes against budget, since aliases can make a small file a vast value.
func fromYAML(node any, budget *int) (value api.Value, err error) {
	if *budget--; *budget < 0 {
		return nil, api.ErrTooLarge
	}
	switch node := node.(type) {
	case nil:
		return api.Null, nil
	case yaml.MapSlice:
		object := api.NewObject(len(node))
		for _, item := range node {
			if value, err = fromYAML(item.Value, budget); err != nil {
				return nil, err
			}
			object.Set(fmt.Sprint(item.Key), value)
		}
		return object, nil
	case []any:
		list := make([]api.Value, len(node))
		for i, item := range node {
			if list[i], err = fromYAML(item, budget); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
	return api.Encode(node)
}

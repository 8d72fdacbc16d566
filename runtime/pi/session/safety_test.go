package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/model"
	"github.com/pikit-dev/pikit/runtime/pi"
)

// ending is a model that calls write once, in a reply that ends for a given reason, and then ends so without a call.
type ending model.StopReason

func (e ending) Complete(_ context.Context, request model.Request) (model.Reply, error) {
	reply := model.Reply{Text: "half", StopReason: model.StopReason(e)}
	if len(request.Messages) == 1 {
		reply.ToolCalls = []model.ToolCall{
			{ID: "c", Name: "write", Arguments: api.ObjectOf("path", "made", "content", "")},
		}
	}
	return reply, nil
}

func openPlain(t *testing.T, options Options) (*Agent, error) {
	engine := must(pi.Open(pi.Options{}))
	t.Cleanup(func() { _ = engine.Close(context.Background()) })
	return Open(t.Context(), engine, options)
}

func TestOnlyAFinishedReplyRunsItsTools(t *testing.T) {
	for reason, whole := range map[model.StopReason]bool{
		model.Finished: true, model.MaxTokens: false, "insufficient_resources": false,
	} {
		cwd := t.TempDir()
		s := must(openPlain(t, Options{Cwd: cwd, Models: []Model{{Provider: "p", ID: "m", Client: ending(reason)}}}))
		_, err := s.Prompt(t.Context(), "go")
		_, absent := os.Stat(filepath.Join(cwd, "made"))
		equal(t, fmt.Sprint(reason, whole, whole), fmt.Sprint(reason, err == nil, absent == nil))
	}
}

func TestNoSessionOpensWithoutItsExtensions(t *testing.T) {
	_, err := openPlain(t, Options{Paths: []string{"testdata/gone.ts"}})
	equal(t, api.Denied, api.CodeOf(err))

	path := must(filepath.EvalSymlinks(must(filepath.Abs("testdata/trace.ts"))))
	options := Options{
		Dir: t.TempDir(), Paths: []string{path}, Models: []Model{{Provider: "p", ID: "m", Client: model.NewScript(ok)}},
	}
	talk := func(options Options) error {
		s, err := openPlain(t, options)
		if err != nil {
			return err
		}
		for _, entry := range s.conversation().journal.All() {
			equal(t, nil, entry.Get("pikitExtensions"))
		}
		must(s.Prompt(t.Context(), "hi"))
		return s.Close(t.Context())
	}
	must(0, talk(options))
	options.Resume = must(Latest(options.Dir, ".")).File
	must(0, talk(options))

	options.Paths = nil
	missing, _ := errors.AsType[*MissingError](talk(options))
	equal(t, &MissingError{[]string{path}}, missing)
	options.Without = []string{"testdata/trace.ts"}
	must(0, talk(options))
	options.Without = nil
	must(0, talk(options))
}

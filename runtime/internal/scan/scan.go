// Package scan reads what an extension asks of its host, and runs none of it.
//
// It follows values and not names. Every variable, property, parameter and
// result is a set of the values that may be in it, whatever the order of the
// statements and whoever the caller. The files are walked until no set grows,
// and then once more to record the uses.
package scan

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/engine"
	"github.com/pikit-dev/pikit/runtime/internal/loader"
	"github.com/pikit-dev/pikit/runtime/internal/lower"
)

// Host is what the scanned extension would be given.
type Host struct {
	// Engine has the host's modules and globals. Only those are run in it.
	Engine    *engine.Engine
	Dialect   *api.Dialect
	Callbacks map[string][]api.Callback
	// API is the owner that the default export receives, and Subscribe the ID of
	// the member that takes an event and its handler.
	API, Subscribe string
}

// maxPasses is far more than real extensions need. A value moves at least one call a pass.
const maxPasses = 200

type phase int

const (
	declaring phase = iota // a file's first walk, which only hoists its names
	flowing
	recording
)

type scanner struct {
	Host
	ctx    context.Context
	survey *loader.Survey
	entry  string

	files  []*file
	byPath map[string]*file
	// interned holds the values that are not made by a node.
	interned map[identity]*value
	objects  map[site]*value
	scopes   map[ast.Node]*scope
	tested   map[ast.Node]bool
	// names are the strings worth following: those of members and events.
	names map[string]bool
	// existing remembers what the engine said, and packages what each dependency's imports gave.
	existing map[identity]bool
	packages map[string]error
	unknown  values

	phase phase
	grew  bool
	file  *file
	// trying counts the try blocks around the walk, within its function.
	trying int
	uses   []api.Use
}

// file is one of the extension's own files.
type file struct {
	path   string
	syntax *lower.Syntax
	scope  *scope
	module *value
	err    error
	// lazy is set when nothing loads the file before the extension starts.
	lazy bool
}

// Extension returns the uses in the files of the extension whose entry is at path, in file order.
func Extension(ctx context.Context, host Host, path string) ([]api.Use, error) {
	s := &scanner{
		Host: host, ctx: ctx, survey: loader.NewSurvey(host.Engine.Provides), entry: path, phase: flowing,
		byPath: map[string]*file{}, interned: map[identity]*value{}, objects: map[site]*value{}, scopes: map[ast.Node]*scope{},
		tested: map[ast.Node]bool{}, names: map[string]bool{}, existing: map[identity]bool{}, packages: map[string]error{},
	}
	s.unknown = s.intern(identity{kind: unknownValue})
	for event := range host.Dialect.Events {
		s.names[event] = true
	}
	for _, members := range host.Dialect.Owners {
		for _, m := range members {
			s.names[m.Name] = true
		}
	}
	entry := s.load(path, false)
	for pass := 0; s.grew && pass < maxPasses && ctx.Err() == nil; pass++ {
		s.grew = false
		s.walk()
		s.invoke(s.factories(entry), nil, arguments{fixed: []values{s.intern(identity{kind: ownerValue, name: host.API})}})
	}
	settled := !s.grew
	s.phase = recording
	s.walk()
	s.conclude(entry, settled)
	slices.SortFunc(s.uses, func(a, b api.Use) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(fmt.Sprint(a), fmt.Sprint(b)))
	})
	return slices.Compact(s.uses), ctx.Err()
}

func (s *scanner) walk() {
	for i := 0; i < len(s.files); i++ { // the walk finds more
		if s.file = s.files[i]; s.file.err == nil {
			s.statements(s.file.syntax.Body, s.file.scope)
		}
	}
}

// factories looks twice, as the loader does, because CommonJS may nest its default.
func (s *scanner) factories(entry *file) values {
	exported := entry.module.read("exports")
	for range 2 {
		for _, v := range exported {
			exported = union(exported, v.read("default"))
		}
	}
	return exported
}

func (s *scanner) conclude(entry *file, settled bool) {
	note := func(kind api.UseKind, detail string) {
		s.uses = append(s.uses, api.Use{File: entry.path, Line: 1, Kind: kind, Name: "default", Detail: detail})
	}
	switch exported := s.factories(entry); {
	case entry.err != nil:
	case !settled:
		note(api.UseUnclear, fmt.Sprintf("values are followed through %d calls, and this extension passes some further", maxPasses))
	case slices.ContainsFunc(exported, func(v *value) bool { return v.function != nil }):
	case entry.module.opaque() || slices.ContainsFunc(exported, (*value).opaque):
		note(api.UseUnclear, "the default export does not lead to a function in the extension's own files, so its use of the API is not known")
	default:
		note(api.UseBroken, "the module's default export is not a function")
	}
	for _, f := range s.files {
		if f.err == nil {
			continue
		}
		// A syntax error has a line for each mistake, which starts with its place.
		placed := regexp.MustCompile(regexp.QuoteMeta(f.path) + `:(\d+)(?::\d+)?: (.*)`)
		for text := range strings.Lines(f.err.Error()) {
			use := api.Use{File: f.path, Line: 1, Kind: failureKind(f.lazy), Name: "syntax", Detail: strings.TrimSpace(text)}
			if match := placed.FindStringSubmatch(text); match != nil {
				use.Line, _ = strconv.Atoi(match[1])
				use.Detail = match[2]
			}
			s.uses = append(s.uses, use)
		}
	}
}

func failureKind(lazy bool) api.UseKind {
	if lazy {
		return api.UseFailing
	}
	return api.UseBroken
}

func (s *scanner) record(at ast.Node, use api.Use) {
	if s.phase == recording {
		use.File, use.Line = s.file.path, s.file.syntax.Line(at)
		s.uses = append(s.uses, use)
	}
}

func (s *scanner) unclear(at ast.Node, name, detail string) {
	s.record(at, api.Use{Kind: api.UseUnclear, Name: name, Detail: detail})
}

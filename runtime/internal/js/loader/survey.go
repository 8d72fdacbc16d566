package loader

import (
	"fmt"
	"path/filepath"

	"github.com/pikit-dev/pikit/runtime/internal/js/lower"
)

// Survey resolves and compiles files as [Import] would, and runs none.
type Survey struct{ sources sources }

// NewSurvey takes the test for the host's own modules.
func NewSurvey(provides func(specifier string) bool) *Survey {
	s := &Survey{}
	s.sources.provides = provides
	return s
}

// Resolve gives the file that a specifier leads to, or "" for a module of the host or of Node.
func (s *Survey) Resolve(specifier, importer string, required bool) (string, error) {
	t, err := s.sources.resolve(specifier, importer, map[bool]style{false: byImport, true: byRequire}[required])
	if err == nil && filepath.Ext(t.path) == ".node" {
		err = fmt.Errorf("the native addon %s, imported from %s, cannot run without Node", t.path, importer)
	}
	return t.path, err
}

// Shape compiles a file. It gives nil for one that is data.
func (s *Survey) Shape(path string) (*lower.Shape, error) {
	if !isCode(target{path: path}) {
		return nil, nil
	}
	compiled := s.sources.get(target{path: path})
	if compiled.err != nil {
		return nil, compiled.err
	}
	return &compiled.unit.Shape, nil
}

// Syntax parses a file that is code.
func (s *Survey) Syntax(path string) (*lower.Syntax, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return lower.Parse(path, string(text))
}

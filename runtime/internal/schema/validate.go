// Package schema checks tool arguments against a JSON Schema.
package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/pikit-dev/pikit/api"
)

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct{ root *jsonschema.Schema }

// Compile reads a schema. References to other documents are refused.
func Compile(document api.Value) (*Schema, error) {
	const address = "pikit:///parameters" // it has a path, so that an $id can be a plain name
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(compilePattern)
	compiler.AssertFormat()
	compiler.DefaultDraft(jsonschema.Draft2020)
	if usesTuples(document) {
		compiler.DefaultDraft(jsonschema.Draft2019)
	}
	if err := compiler.AddResource(address, api.Plain(document)); err != nil {
		return nil, err
	}
	root, err := compiler.Compile(address)
	if err != nil {
		return nil, err
	}
	return &Schema{root}, nil
}

// usesTuples finds an array of items, as TypeBox writes a tuple and 2020-12 forbids.
func usesTuples(v api.Value) bool {
	switch v := v.(type) {
	case []api.Value:
		return slices.ContainsFunc(v, usesTuples)
	case *api.Object:
		for key, value := range v.All() {
			if _, isList := value.([]api.Value); isList && key == "items" || usesTuples(value) {
				return true
			}
		}
	}
	return false
}

// pattern gives schemas JavaScript's regular expressions, which have lookaround.
type pattern struct{ *regexp2.Regexp }

func compilePattern(source string) (jsonschema.Regexp, error) {
	compiled, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil { // as in pi, what the u flag forbids is tried without it
		compiled, err = regexp2.Compile(source, regexp2.ECMAScript)
	}
	return pattern{compiled}, err
}

func (p pattern) MatchString(text string) bool {
	matched, err := p.Regexp.MatchString(text)
	return matched && err == nil
}

// Check returns one "path: problem" line for each way in which v is invalid.
func (s *Schema) Check(v api.Value) []string {
	err := s.root.Validate(api.Plain(v))
	if err == nil {
		return nil
	}
	failure, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return []string{err.Error()}
	}
	problems := leaves(failure, message.NewPrinter(language.English))
	slices.Sort(problems)
	return slices.Compact(problems)
}

func leaves(failure *jsonschema.ValidationError, printer *message.Printer) []string {
	if len(failure.Causes) == 0 {
		path := cmp.Or(strings.Join(failure.InstanceLocation, "."), "root")
		return []string{fmt.Sprintf("%s: %s", path, failure.ErrorKind.LocalizedString(printer))}
	}
	var all []string
	for _, cause := range failure.Causes {
		all = append(all, leaves(cause, printer)...)
	}
	return all
}

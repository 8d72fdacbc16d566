package gen

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/spec"
)

// formatSchemas describes the YAML formats, from the structs that they are read into.
func formatSchemas() (Files, error) {
	files := Files{}
	for name, model := range map[string]any{"spec": spec.Spec{}, "profile": spec.Profile{}, "case": spec.CaseFile{}} {
		reflector := jsonschema.Reflector{Anonymous: true, DoNotReference: true, Mapper: mapDataTypes}
		schema := reflector.Reflect(model)
		schema.Title, schema.Comments = "A pikit "+name+" file", marker+". DO NOT EDIT."
		content, err := renderSchema(schema)
		if err != nil {
			return nil, err
		}
		files["spec/schema/"+name+".schema.json"] = content
	}
	return files, nil
}

func mapDataTypes(t reflect.Type) *jsonschema.Schema {
	if t == reflect.TypeFor[api.Object]() {
		return &jsonschema.Schema{Type: "object"}
	}
	return nil
}

// wireSchema defines METHOD.params and METHOD.result, and validates a request.
func wireSchema(s *spec.Spec) ([]byte, error) {
	root := &jsonschema.Schema{
		Version: jsonschema.Version, Comments: header(s), Title: "A request on pikit's wire",
		Description: s.Doc, Definitions: jsonschema.Definitions{},
	}
	for _, d := range s.Types {
		definition := recordSchema(s, d.Value.Fields)
		if d.Value.Is != nil {
			definition = typeSchema(s, d.Value.Is)
		}
		definition.Description = d.Value.Doc
		root.Definitions[d.Key] = definition
	}
	for _, m := range slices.Concat(s.RuntimeMethods, s.HostMethods) {
		root.Definitions[m.Key+".params"] = recordSchema(s, m.Value.Params)
		if m.Value.Result != nil {
			root.Definitions[m.Key+".result"] = typeSchema(s, m.Value.Result)
		}
		request := &jsonschema.Schema{
			Type: "object", Description: m.Value.Doc,
			Properties: jsonschema.NewProperties(), Required: []string{"jsonrpc", "method", "params"},
		}
		request.Properties.Set("jsonrpc", &jsonschema.Schema{Const: "2.0"})
		request.Properties.Set("method", &jsonschema.Schema{Const: m.Key})
		request.Properties.Set("params", &jsonschema.Schema{Ref: "#/$defs/" + m.Key + ".params"})
		root.OneOf = append(root.OneOf, request)
	}
	return renderSchema(root)
}

// recordSchema allows other keys, so that either end may add fields.
func recordSchema(s *spec.Spec, fields spec.Map[*spec.Field]) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: jsonschema.NewProperties()}
	for _, f := range fields {
		name, optional := spec.FieldName(f.Key)
		property := typeSchema(s, f.Value.Type)
		property.Description = f.Value.Doc
		schema.Properties.Set(name, property)
		if !optional && !f.Value.Type.Admits("undefined") {
			schema.Required = append(schema.Required, name)
		}
	}
	return schema
}

func typeSchema(s *spec.Spec, t *spec.Type) *jsonschema.Schema {
	switch t.Kind {
	case spec.Literal:
		return &jsonschema.Schema{Const: t.Name}
	case spec.List:
		return &jsonschema.Schema{Type: "array", Items: typeSchema(s, t.Of[0])}
	case spec.Record:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: typeSchema(s, t.Of[0])}
	case spec.Union:
		schema := &jsonschema.Schema{}
		for _, alternative := range t.Of {
			if !alternative.Is("undefined") {
				schema.AnyOf = append(schema.AnyOf, typeSchema(s, alternative))
			}
		}
		return schema
	}
	if _, defined := s.Types.Get(t.Name); defined {
		return &jsonschema.Schema{Ref: "#/$defs/" + t.Name}
	} else if slices.Contains([]string{"boolean", "integer", "null", "number", "object", "string"}, t.Name) {
		return &jsonschema.Schema{Type: t.Name}
	}
	return &jsonschema.Schema{}
}

func renderSchema(schema *jsonschema.Schema) ([]byte, error) {
	content, err := json.MarshalIndent(schema, "", "  ")
	return append(content, '\n'), err
}

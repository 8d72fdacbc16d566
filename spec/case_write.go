package spec

import (
	"reflect"
	"strings"
	"time"

	"github.com/pikit-dev/pikit/api"
)

// Document returns the case as a case file of its own holds it.
func (c *Case) Document() *api.Object {
	return api.ObjectOf("version", FormatVersion, "cases", []api.Value{written(reflect.ValueOf(c))})
}

// Document returns the step as a case holds it.
func (s *Step) Document() *api.Object { return written(reflect.ValueOf(s)).(*api.Object) }

// Document returns the profile as its file holds it.
func (p *Profile) Document() *api.Object { return written(reflect.ValueOf(p)).(*api.Object) }

// written is the inverse of strict decoding.
func written(v reflect.Value) api.Value {
	switch plain := v.Interface().(type) {
	case Name:
		return plain.Text
	case Duration:
		if plain == 0 {
			return "none"
		}
		return time.Duration(plain).String()
	case *api.Object, []api.Value:
		return plain
	case *bool:
		return *plain
	}
	object := &api.Object{}
	switch _, isMap := v.Interface().(interface{ Keys() []string }); {
	case isMap:
		for _, entry := range v.Seq2() {
			object.Set(entry.FieldByName("Key").String(), written(entry.FieldByName("Value")))
		}
		return object
	case v.Kind() == reflect.Pointer:
		for field, value := range v.Elem().Fields() {
			writeField(object, field, value)
		}
		return object
	case v.Kind() == reflect.Struct:
		return written(v.Addr())
	case v.Kind() == reflect.Slice:
		list := []api.Value{}
		for _, item := range v.Seq2() {
			list = append(list, written(item))
		}
		return list
	}
	return api.MustEncode(v.Interface())
}

func writeField(object *api.Object, field reflect.StructField, value reflect.Value) {
	if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" && !value.IsZero() {
		object.Set(name, written(value))
	}
}

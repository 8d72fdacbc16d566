package strict

import (
	"encoding"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

// Decode reads a file into the struct that target points to, and reports
// whether the file could be parsed. Keys come from json tags, and those not
// marked omitzero are required. A field of type [Pos] receives its struct's
// place. Decoding several files into one struct merges their [Map] fields.
func Decode(file string, data []byte, target any, problems *Problems) bool {
	root := parse(file, data, problems)
	if root != nil {
		decoder{problems}.decode(root, reflect.ValueOf(target).Elem(), root.pos)
	}
	return root != nil
}

type decoder struct{ problems *Problems }

// custom is implemented by this package's containers.
type custom interface {
	decodeFrom(d decoder, n *node)
}

// decode fills target from n. at is where n's key stands.
func (d decoder) decode(n *node, target reflect.Value, at Pos) {
	switch receiver := target.Addr().Interface().(type) {
	case custom:
		receiver.decodeFrom(d, n)
		return
	case *api.Value:
		*receiver = n.value()
		return
	case **api.Object:
		if d.expect(n, n.isMapping(), "a mapping") {
			*receiver = n.value().(*api.Object)
		}
		return
	case encoding.TextUnmarshaler:
		if d.expect(n, n.scalar != nil && n.scalar != api.Null, "text") {
			if err := receiver.UnmarshalText([]byte(n.text)); err != nil {
				d.problems.Add(n.pos, "%v", err)
			}
		}
		return
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		d.decode(n, target.Elem(), at)
	case reflect.Struct:
		d.decodeStruct(n, target, at)
	case reflect.Slice:
		if d.expect(n, n.isList || n.scalar == api.Null, "a list") {
			target.Set(reflect.MakeSlice(target.Type(), len(n.items), len(n.items)))
			for i, item := range n.items {
				d.decode(item, target.Index(i), item.pos)
			}
		}
	default:
		d.decodeScalar(n, target)
	}
}

func (d decoder) decodeScalar(n *node, target reflect.Value) {
	switch target.Kind() {
	case reflect.Bool:
		if flag, ok := n.scalar.(bool); d.expect(n, ok, "true or false") {
			target.SetBool(flag)
		}
	case reflect.Int:
		if number, ok := n.scalar.(float64); d.expect(n, ok && number == math.Trunc(number), "a whole number") {
			target.SetInt(int64(number))
		}
	default:
		if d.expect(n, n.scalar != nil && n.scalar != api.Null, "text") {
			target.SetString(n.text)
		}
	}
}

func (d decoder) decodeStruct(n *node, target reflect.Value, at Pos) {
	var names, required []string
	fields := map[string]reflect.Value{}
	for field, value := range target.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Type == reflect.TypeFor[Pos]() && value.IsZero() {
			value.Set(reflect.ValueOf(at))
		} else if name != "" && name != "-" {
			names, fields[name] = append(names, name), value
			if options == "" {
				required = append(required, name)
			}
		}
	}
	if !d.expect(n, n.isMapping() || n.scalar == api.Null, "a mapping") {
		return
	}
	for i, key := range n.keys {
		required = slices.DeleteFunc(required, func(name string) bool { return name == key.text })
		if field, ok := fields[key.text]; ok && field.Kind() == reflect.String && !field.IsZero() {
			d.problems.Add(key.pos, "duplicate key %q; another file sets it, so remove one", key.text)
		} else if ok {
			d.decode(n.items[i], field, key.pos)
		} else {
			d.problems.Unknown(key.pos, "key", key.text, names)
		}
	}
	for _, name := range required {
		d.problems.Add(at, "the key %q is missing; add it", name)
	}
}

func (d decoder) expect(n *node, ok bool, want string) bool {
	if !ok {
		got := "a mapping"
		if n.isList {
			got = "a list"
		} else if n.scalar != nil {
			got = api.KindOf(n.scalar)
		}
		d.problems.Add(n.pos, "expected %s, not %s", want, got)
	}
	return ok
}

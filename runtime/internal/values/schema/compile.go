package schema

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/dlclark/regexp2/v2"

	"github.com/pikit-dev/pikit/api"
)

type compiler struct {
	root api.Value
	// named holds schemas by $id, and by # and $anchor.
	named    map[string]*api.Object
	compiled map[*api.Object]*node
	// broken is what no reader can use, and malformed what a tolerant one passes over.
	broken, malformed []error
}

func newCompiler(root api.Value) *compiler {
	c := &compiler{root: root, named: map[string]*api.Object{}, compiled: map[*api.Object]*node{}}
	c.findNames(root)
	return c
}

func (c *compiler) findNames(v api.Value) {
	switch v := v.(type) {
	case []api.Value:
		for _, item := range v {
			c.findNames(item)
		}
	case *api.Object:
		for _, name := range []string{v.Text("$id"), "#" + v.Text("$anchor"), "#" + v.Text("$dynamicAnchor")} {
			if name != "" && name != "#" && c.named[name] == nil {
				c.named[name] = v
			}
		}
		for _, value := range v.All() {
			c.findNames(value)
		}
	}
}

func (c *compiler) expect(wellFormed bool, at, what string) bool {
	if !wellFormed {
		c.malformed = append(c.malformed, fmt.Errorf("%s must be %s", at, what))
	}
	return wellFormed
}

// compile reads the schema at a place. Its pointers start from resource: the nearest schema with an $id, or the root.
func (c *compiler) compile(v api.Value, at string, resource api.Value) *node {
	object, isObject := v.(*api.Object)
	if !isObject {
		if !c.expect(v == true || v == false, at, "a schema") {
			return nil
		}
		return &node{never: v == false}
	} else if n := c.compiled[object]; n != nil {
		return n
	}
	n := &node{
		limits: map[string]float64{}, dependentRequired: map[string][]string{}, dependentSchemas: map[string]*node{},
	}
	c.compiled[object] = n
	if object.Text("$id") != "" {
		resource = object
	}
	for keyword, argument := range object.All() {
		if argument != nil {
			c.applicator(n, object, keyword, at+"/"+keyword, resource)
			c.assertion(n, keyword, argument, at+"/"+keyword)
		}
	}
	return n
}

// applicator reads a keyword that holds schemas.
func (c *compiler) applicator(n *node, object *api.Object, keyword, at string, resource api.Value) {
	argument := object.Get(keyword)
	list, isList := argument.([]api.Value)
	if _, isTuple := object.Get("items").([]api.Value); isTuple { // as draft 7 and TypeBox write one
		switch keyword {
		case "items":
			keyword = "prefixItems"
		case "additionalItems":
			keyword = "items"
		}
	}
	single := map[string]**node{
		"not": &n.not, "if": &n.condition, "then": &n.then, "else": &n.otherwise, "items": &n.rest,
		"contains":             &n.contains,
		"additionalProperties": &n.additional, "propertyNames": &n.propertyNames,
		"unevaluatedProperties": &n.unevaluatedProperties, "unevaluatedItems": &n.unevaluatedItems,
	}[keyword]
	several := map[string]*[]*node{
		"allOf": &n.allOf, "anyOf": &n.anyOf, "oneOf": &n.oneOf, "prefixItems": &n.leading,
	}[keyword]
	switch {
	case single != nil:
		*single = c.compile(argument, at, resource)
	case several != nil && c.expect(isList, at, "a list of schemas"):
		*several = make([]*node, len(list))
		for i, item := range list {
			(*several)[i] = c.compile(item, at+"/"+strconv.Itoa(i), resource)
		}
	case keyword == "$ref" || keyword == "$dynamicRef":
		if reference, isText := argument.(string); c.expect(isText, at, "a string") {
			n.ref = c.resolve(reference, at, resource)
		}
	case slices.Contains([]string{
		"properties", "patternProperties", "dependencies", "dependentSchemas", "dependentRequired",
	}, keyword):
		members, isObject := argument.(*api.Object)
		c.expect(isObject, at, "an object")
		for name, member := range members.All() {
			if member != nil {
				c.member(n, keyword, name, member, at+"/"+name, resource)
			}
		}
	}
}

func (c *compiler) member(n *node, keyword, name string, member api.Value, at string, resource api.Value) {
	_, isList := member.([]api.Value)
	switch {
	case keyword == "properties":
		if n.properties == nil {
			n.properties = map[string]*node{}
		}
		n.properties[name] = c.compile(member, at, resource)
	case keyword == "patternProperties":
		n.patternProperties = append(n.patternProperties,
			patterned{c.pattern(name, at), c.compile(member, at, resource)})
	case keyword == "dependentRequired" || keyword == "dependencies" && isList:
		n.dependentRequired[name] = c.texts(member, at)
	default:
		n.dependentSchemas[name] = c.compile(member, at, resource)
	}
}

// assertion reads a keyword that holds plain data.
func (c *compiler) assertion(n *node, keyword string, argument api.Value, at string) {
	text, isText := argument.(string)
	list, isList := argument.([]api.Value)
	number, isNumber := argument.(float64)
	switch keyword {
	case "type":
		if isText {
			n.types = []string{text}
		} else {
			n.types = c.texts(argument, at)
		}
		for _, kind := range n.types {
			c.expect(slices.Contains([]string{"array", "boolean", "integer", "null", "number", "object", "string"},
				kind), at, "a JSON type")
		}
	case "const":
		n.constant = []api.Value{argument}
	case "enum":
		if c.expect(isList, at, "a list") {
			n.enum = append([]api.Value{}, list...)
		}
	case "required":
		n.required = c.texts(argument, at)
	case "uniqueItems":
		n.unique = c.expect(argument == true || argument == false, at, "true or false") && argument == true
	case "format":
		c.expect(isText, at, "a string")
		n.format = text
	case "pattern":
		if c.expect(isText, at, "a string") {
			n.pattern = c.pattern(text, at)
		}
	case "maxContains", "maxItems", "maxLength", "maxProperties", "minContains", "minItems", "minLength",
		"minProperties":
		if c.expect(isNumber && number >= 0 && number == math.Trunc(number), at, "a count") {
			n.limits[keyword] = number
		}
	case "exclusiveMaximum", "exclusiveMinimum", "maximum", "minimum":
		if c.expect(isNumber && !math.IsNaN(number), at, "a number") {
			n.limits[keyword] = number
		}
	case "multipleOf":
		if c.expect(number > 0 && number <= math.MaxFloat64, at, "a number above 0") {
			n.limits[keyword] = number
		}
	}
}

func (c *compiler) texts(v api.Value, at string) (texts []string) {
	list, isList := v.([]api.Value)
	for _, item := range list {
		if text, isText := item.(string); isText {
			texts = append(texts, text)
		}
	}
	c.expect(isList && len(texts) == len(list), at, "a list of strings")
	return texts
}

func (c *compiler) pattern(source, at string) *regexp2.Regexp {
	compiled, err := compilePattern(source)
	if err != nil {
		c.broken = append(c.broken, fmt.Errorf("%s: %w", at, err))
	}
	return compiled
}

func (c *compiler) resolve(reference, at string, resource api.Value) *node {
	name, fragment, _ := strings.Cut(reference, "#")
	starts := []api.Value{resource, c.root}
	if name != "" {
		starts = []api.Value{c.named[name]}
	}
	if fragment != "" && fragment[0] != '/' {
		starts, fragment = []api.Value{c.named["#"+fragment]}, ""
	}
	for _, start := range starts {
		target := follow(start, fragment)
		if object, _ := target.(*api.Object); object != nil || target == true || target == false {
			return c.compile(target, reference, start)
		}
	}
	c.expect(false, at, "a reference to a part of this schema")
	return &node{never: true}
}

// follow reads a JSON Pointer as it is written in a URL.
func follow(at api.Value, pointer string) api.Value {
	for _, step := range strings.Split(pointer, "/")[1:] {
		step, _ = url.PathUnescape(step) // a broken step is empty, and finds nothing
		object, _ := at.(*api.Object)
		list, _ := at.([]api.Value)
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list) {
			at = list[i]
		} else {
			at = object.Get(strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
	}
	return at
}

// Package edit changes YAML as text, so that comments, order, blank lines and
// line ends stay as they were. The parser only says where things are.
package edit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// Item is a list item when Key is empty, and otherwise a mapping's entry. Its
// value is Text, which is YAML on one line, or else Items.
type Item struct {
	Key, Text string
	Items     []Item
}

func (item Item) block(indent string) []string {
	if item.Key == "" {
		return []string{indent + "- " + item.Text}
	}
	lines := []string{strings.TrimRight(indent+item.Key+": "+item.Text, " ")}
	for _, inner := range item.Items {
		lines = append(lines, inner.block(indent+"  ")...)
	}
	return lines
}

func (item Item) flow() string {
	value := item.Text
	if len(item.Items) > 0 {
		var parts []string
		for _, inner := range item.Items {
			parts = append(parts, inner.flow())
		}
		value = "{" + strings.Join(parts, ", ") + "}"
		if item.Items[0].Key == "" {
			value = "[" + strings.Join(parts, ", ") + "]"
		}
	}
	if item.Key == "" {
		return value
	}
	return item.Key + ": " + value
}

const bom = "\ufeff"

type document struct {
	lines       []string
	head, ender string
	root        ast.Node
}

func parse(data []byte) (*document, error) {
	d := &document{ender: "\n"}
	text, marked := strings.CutPrefix(string(data), bom)
	if marked {
		d.head = bom
	}
	if strings.Contains(text, "\r\n") {
		d.ender, text = "\r\n", strings.ReplaceAll(text, "\r\n", "\n")
	}
	d.lines = strings.Split(text, "\n")
	file, err := parser.ParseBytes([]byte(text), 0)
	if err != nil {
		return nil, err
	}
	for _, doc := range file.Docs {
		if _, isMapping := doc.Body.(*ast.MappingNode); isMapping {
			d.root = doc.Body
			return d, nil
		}
	}
	return nil, errors.New("the file is not a mapping in UTF-8")
}

func (d *document) bytes() []byte { return []byte(d.head + strings.Join(d.lines, d.ender)) }

// child returns the entry of a mapping that has the key, and its value.
func child(node ast.Node, key string) (*ast.MappingValueNode, ast.Node) {
	if mapping, ok := node.(*ast.MappingNode); ok {
		for _, entry := range mapping.Values {
			if entry.Key.GetToken().Value != key {
				continue
			} else if anchor, ok := entry.Value.(*ast.AnchorNode); ok {
				return entry, anchor.Value
			}
			return entry, entry.Value
		}
	}
	return nil, nil
}

// Replace changes the text of a top-level key's value. Without that key it changes nothing.
func Replace(data []byte, key, text string) ([]byte, error) {
	d, err := parse(data)
	if err != nil {
		return nil, err
	}
	if _, value := child(d.root, key); value != nil {
		old := value.GetToken()
		line := &d.lines[old.Position.Line-1]
		from := max(strings.Index(*line, key), 0)
		*line = (*line)[:from] + strings.Replace((*line)[from:], old.Value, text, 1)
	}
	return d.bytes(), nil
}

// Append adds an item at the end of the mapping or list at path, and makes the keys that are missing.
func Append(data []byte, path []string, item Item) ([]byte, error) {
	d, err := parse(data)
	if err != nil {
		return nil, err
	}
	var holder *ast.MappingValueNode
	node := d.root
	for ; len(path) > 0; path = path[1:] {
		entry, value := child(node, path[0])
		if entry == nil {
			break
		}
		holder, node = entry, value
	}
	for _, key := range slices.Backward(path) {
		item = Item{Key: key, Items: []Item{item}}
	}
	switch node := node.(type) {
	case *ast.MappingNode:
		if !node.IsFlowStyle {
			d.appendToBlock(node.Values[0].Key.GetToken(), item)
		} else if len(node.Values) > 0 || !d.fill(holder, item) {
			err = d.appendToFlow(node.End, item)
		}
	case *ast.SequenceNode:
		if !node.IsFlowStyle {
			d.appendToBlock(node.Start, item)
		} else if len(node.Values) > 0 || !d.fill(holder, item) {
			err = d.appendToFlow(node.End, item)
		}
	default:
		if !d.fill(holder, item) {
			err = fmt.Errorf("line %d: cannot add to this value; write it as a plain list or mapping",
				node.GetToken().Position.Line)
		}
	}
	return d.bytes(), err
}

var emptyValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^( *)([^:#{]+:)(?: +(?:\[ *\]|\{ *\}|~|null))?( +#.*| *)$`)
})

// fill makes the item the first under a key whose value is empty, if that key has a line to itself.
func (d *document) fill(holder *ast.MappingValueNode, item Item) bool {
	if holder == nil || holder.IsFlowStyle {
		return false
	}
	at := holder.Key.GetToken().Position.Line - 1
	parts := emptyValue().FindStringSubmatch(d.lines[at])
	if parts != nil {
		d.lines[at] = parts[1] + parts[2] + parts[3]
		d.lines = slices.Insert(d.lines, at+1, item.block(parts[1]+"  ")...)
	}
	return parts != nil
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// appendToBlock leaves the comments that follow a block with whatever comes next.
func (d *document) appendToBlock(first *token.Token, item Item) {
	last := first.Position.Line - 1
	indent := indentOf(d.lines[last])
	for i := last + 1; i < len(d.lines); i++ {
		text, depth := strings.TrimSpace(d.lines[i]), indentOf(d.lines[i])
		if text == "" || text[0] == '#' && depth <= indent {
			continue
		} else if depth < indent || depth == indent && item.Key == "" && text[0] != '-' || d.lines[i] == "..." {
			break
		}
		last = i
	}
	d.lines = slices.Insert(d.lines, last+1, item.block(strings.Repeat(" ", indent))...)
}

func (d *document) appendToFlow(end *token.Token, item Item) error {
	line, column := []rune(d.lines[end.Position.Line-1]), end.Position.Column-1
	if column >= len(line) || string(line[column]) != end.Value {
		return fmt.Errorf("line %d: cannot find the end of this collection; write one item a line", end.Position.Line)
	}
	before := end.Prev
	for before.Type == token.CommentType {
		before = before.Prev
	}
	separator := ", "
	switch before.Type {
	case token.CollectEntryType, token.SequenceStartType, token.MappingStartType:
		separator = ""
	}
	d.lines[end.Position.Line-1] = string(line[:column]) + separator + item.flow() + string(line[column:])
	return nil
}

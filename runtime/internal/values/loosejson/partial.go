package loosejson

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/values/pattern"
)

const (
	// longestWord is above any number that a float64 can hold. An unfinished word is read again with each piece.
	longestWord = 1024
	// longestEscape is that of a surrogate pair.
	longestEscape = len(`\ud83d\ude00`)
)

var (
	unfinishedEscape = pattern.Lazy(`^(?i:\\ud[89ab][[:xdigit:]]{2})?(\\(u[[:xdigit:]]{0,3})?)?$`)
	leadingWord      = pattern.Lazy(`^[\w.+-]*`)
	numberSoFar      = pattern.Lazy(`^(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)(?:[eE][-+]?)?$`)
)

// Partial reads a value that is still arriving. It never fails: it passes over what makes no
// sense, and stops at a value that is too deep. The zero value is ready for use.
type Partial struct {
	whole api.Value
	// open holds the lists and objects that have not ended, outermost first.
	open []container
	// text is a string that has not ended, or nil.
	text    *strings.Builder
	unread  string
	stopped bool
}

// container is a list, or with object set an object.
type container struct {
	list   []api.Value
	object *api.Object
	// key waits for its value.
	key *string
}

// Append reads the next piece.
func (p *Partial) Append(piece string) {
	if p.stopped {
		return
	}
	p.unread += piece
	for read := 1; read > 0 && p.unread != "" && !p.stopped; p.unread = p.unread[read:] {
		if p.text != nil {
			read = p.readString()
		} else {
			read = p.readToken()
		}
	}
}

// Value returns what has arrived, or nil. Later pieces do not change what it has returned.
func (p *Partial) Value() api.Value {
	value := p.whole
	if p.text != nil {
		value = p.text.String()
	} else if !p.stopped {
		value = wordValue(p.unread)
	}
	for _, c := range slices.Backward(p.open) {
		c.list = slices.Clip(c.list)
		if c.object != nil {
			c.object = c.object.Clone()
		}
		c.add(value)
		value = c.value()
	}
	return value
}

// readToken returns how many bytes it has read, which is none if it needs more.
func (p *Partial) readToken() int {
	switch first := p.unread[0]; {
	case first == '"':
		p.text = &strings.Builder{}
	case (first == '[' || first == '{') && len(p.open) == api.MaxDepth/2: // events wrap the value further
		p.stopped = true
	case first == '[':
		p.open = append(p.open, container{list: []api.Value{}})
	case first == '{':
		p.open = append(p.open, container{object: &api.Object{}})
	case (first == ']' || first == '}') && len(p.open) > 0:
		ended := p.open[len(p.open)-1]
		p.open = p.open[:len(p.open)-1]
		p.accept(ended.value())
	default:
		word := leadingWord().FindString(p.unread)
		if p.stopped = len(word) > longestWord; p.stopped || word == p.unread {
			return 0
		}
		p.accept(wordValue(word))
		return max(len(word), 1)
	}
	return 1
}

// readString reads to the string's end, or as far as is sure.
func (p *Partial) readString() (read int) {
	for ; read < len(p.unread) && p.unread[read] != '"'; read++ {
		if p.unread[read] != '\\' {
			continue
		}
		if rest := p.unread[read:]; len(rest) < longestEscape && unfinishedEscape().MatchString(rest) {
			break
		}
		read++
	}
	var decoded string
	_ = json.Unmarshal([]byte(Repair(`"`+p.unread[:read]+`"`)), &decoded) // the repair has made it valid
	p.text.WriteString(decoded)
	if !strings.HasPrefix(p.unread[read:], `"`) {
		return read
	}
	p.accept(p.text.String())
	p.text = nil
	return read + 1
}

func (p *Partial) accept(value api.Value) {
	if len(p.open) > 0 {
		p.open[len(p.open)-1].add(value)
	} else if value != nil {
		p.whole, p.stopped = value, true
	}
}

func (c *container) add(value api.Value) {
	key, isText := value.(string)
	switch {
	case value == nil:
	case c.object == nil:
		c.list = append(c.list, value)
	case c.key != nil:
		c.object.Set(*c.key, value)
		c.key = nil
	case isText:
		c.key = &key
	}
}

func (c *container) value() api.Value {
	if c.object != nil {
		return c.object
	}
	return c.list
}

// wordValue returns the value of a bare word or of its start, or nil.
func wordValue(word string) api.Value {
	for _, literal := range []api.Value{true, false, api.Null} {
		if word != "" && strings.HasPrefix(fmt.Sprint(literal), word) {
			return literal
		}
	}
	found := numberSoFar().FindStringSubmatch(word)
	if found == nil {
		return nil
	}
	number, _ := strconv.ParseFloat(found[1], 64) // one that is too large is infinite, as in JavaScript
	return number
}

package spec

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/spec/internal/strict"
)

// UnmarshalText implements encoding.TextUnmarshaler. Text that does not parse
// leaves "any", so that checking can go on.
func (t *Type) UnmarshalText(text []byte) error {
	p := typeParser{tokens: typeToken().FindAllString(string(text), -1)}
	*t = *p.union()
	if len(p.tokens) > 0 {
		p.fail("the end")
	}
	if p.err != nil {
		*t = Type{Name: "any"}
		return fmt.Errorf("cannot read the type %q: %w", strings.TrimSpace(string(text)), p.err)
	}
	return nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Signature) UnmarshalText(text []byte) error {
	var t Type
	err := t.UnmarshalText(text)
	if t.Kind == Function {
		*s = *t.Signature
		return nil
	}
	s.Result = &Type{Name: "any"}
	if err == nil {
		err = errors.New(`a signature looks like "(name: string) => void"; a property has a "type" instead`)
	}
	return err
}

var (
	typeToken  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']*'|\w+|=>|\[\]|\S`) })
	identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*$`) })
)

type typeParser struct {
	tokens []string
	depth  int
	err    error
}

func (p *typeParser) peek(i int) string {
	if i < len(p.tokens) {
		return p.tokens[i]
	}
	return ""
}

func (p *typeParser) accept(token string) bool {
	if p.peek(0) != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *typeParser) expect(token string) {
	if !p.accept(token) {
		p.fail(fmt.Sprintf("%q", token))
	}
}

// fail drops the remaining tokens, which ends every loop.
func (p *typeParser) fail(want string) {
	if p.err == nil {
		p.err = fmt.Errorf("expected %s before %q", want, strings.Join(p.tokens[:min(len(p.tokens), 3)], " "))
	}
	p.tokens = nil
}

func (p *typeParser) name() string {
	name := p.peek(0)
	if !identifier().MatchString(name) {
		p.fail("a name")
		return "any"
	}
	p.accept(name)
	return name
}

func (p *typeParser) union() *Type {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.descend()
	alternatives := p.list().Alternatives()
	for p.accept("|") {
		alternatives = append(alternatives, p.list().Alternatives()...)
	}
	if len(alternatives) == 1 {
		return alternatives[0]
	}
	return &Type{Kind: Union, Of: alternatives}
}

func (p *typeParser) descend() {
	p.depth++
	if p.depth > strict.MaxDepth {
		p.fail("less nesting")
	}
}

func (p *typeParser) list() *Type {
	t := p.primary()
	for p.accept("[]") {
		p.descend()
		t = &Type{Kind: List, Of: []*Type{t}}
	}
	return t
}

func (p *typeParser) primary() *Type {
	switch next := p.peek(0); {
	case len(next) > 1 && next[0] == '\'':
		p.accept(next)
		return &Type{Kind: Literal, Name: next[1 : len(next)-1]}
	case next == "(" && (p.peek(1) == ")" || p.peek(2) == ":" || p.peek(2) == "?"):
		return &Type{Kind: Function, Signature: p.signature()}
	case p.accept("("):
		defer p.expect(")")
		return p.union()
	case p.accept("Record"):
		return &Type{Kind: Record, Of: []*Type{p.argument()}}
	}
	return &Type{Name: p.name()}
}

func (p *typeParser) argument() *Type {
	p.expect("<")
	defer p.expect(">")
	return p.union()
}

func (p *typeParser) signature() *Signature {
	s := &Signature{}
	p.expect("(")
	for more := p.peek(0) != ")"; more; more = p.accept(",") {
		param := Param{Name: p.name(), Optional: p.accept("?")}
		p.expect(":")
		param.Type = p.union()
		s.Params = append(s.Params, param)
	}
	p.expect(")")
	p.expect("=>")
	s.Async = p.accept("Promise")
	if s.Async {
		s.Result = p.argument()
	} else {
		s.Result = p.union()
	}
	return s
}

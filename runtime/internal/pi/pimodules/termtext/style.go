package termtext

import (
	"strconv"
	"strings"
)

// Attributes, by their numbers in a style sequence. Twenty more switches one off.
const (
	bold, dim, underline, rapidBlink, strikethrough = 1, 2, 4, 6, 9
	off                                             = 20
)

// style is what escape sequences have switched on so far.
type style struct {
	attributes             [10]bool
	foreground, background string
	// link is the sequence that opened the current hyperlink.
	link string
}

func (s *style) follow(text string) {
	for c := range cells(text) {
		if !c.isEscape {
			continue
		} else if link, isLink := strings.CutPrefix(c.text, "\x1b]8;"); isLink {
			if _, address, _ := strings.Cut(link, ";"); address == "\a" || address == "\x1b\\" {
				s.link = ""
			} else {
				s.link = c.text
			}
		} else if c.text[1] == '[' && strings.HasSuffix(c.text, "m") {
			s.set(strings.Split(c.text[2:len(c.text)-1], ";"))
		}
	}
}

func (s *style) set(parameters []string) {
	for len(parameters) > 0 {
		code, err := strconv.Atoi("0" + parameters[0])
		count := 1
		if (code == 38 || code == 48) && len(parameters) > 2 { // an indexed or an RGB colour
			count = 3
			if parameters[1] == "2" {
				count = min(5, len(parameters))
			}
		}
		switch whole := strings.Join(parameters[:count], ";"); {
		case err != nil, code == rapidBlink:
		case code == 0:
			*s = style{link: s.link}
		case code < len(s.attributes):
			s.attributes[code] = true
		case code == off+dim:
			s.attributes[bold], s.attributes[dim] = false, false
		case code > off && code < off+len(s.attributes):
			s.attributes[code-off] = false
		case code == 39:
			s.foreground = ""
		case code == 49:
			s.background = ""
		case code/10 == 3 || code/10 == 9:
			s.foreground = whole
		case code/10 == 4 || code/10 == 10:
			s.background = whole
		}
		parameters = parameters[count:]
	}
}

// resume switches the style on again at the start of a line.
func (s *style) resume() string {
	var codes []string
	for code, on := range s.attributes {
		if on {
			codes = append(codes, strconv.Itoa(code))
		}
	}
	for _, colour := range []string{s.foreground, s.background} {
		if colour != "" {
			codes = append(codes, colour)
		}
	}
	if len(codes) == 0 {
		return s.link
	}
	return "\x1b[" + strings.Join(codes, ";") + "m" + s.link
}

// suspend switches off, at the end of a line, what would show in its padding.
func (s *style) suspend() (codes string) {
	for _, code := range []int{underline, strikethrough} {
		if s.attributes[code] {
			codes += "\x1b[" + strconv.Itoa(off+code) + "m"
		}
	}
	return codes + s.closeLink()
}

func (s *style) closeLink() string {
	switch {
	case s.link == "":
		return ""
	case strings.HasSuffix(s.link, "\a"):
		return "\x1b]8;;\a"
	}
	return "\x1b]8;;\x1b\\"
}

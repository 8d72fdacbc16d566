package schema

import (
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode"
)

// spellings holds the formats that a regular expression can tell.
var spellings = sync.OnceValue(func() map[string]*regexp.Regexp {
	const (
		pointer = `(/([^~/]|~[01])*)*`
		clock   = `T(\d+H(\d+M(\d+S)?)?|\d+M(\d+S)?|\d+S)`
		label   = `[\pL\pN]([\pL\pM\pN-]{0,61}[\pL\pM\pN])?`
	)
	compiled := map[string]*regexp.Regexp{}
	for format, source := range map[string]string{
		"duration":              `P(\d+W|(\d+Y(\d+M(\d+D)?)?|\d+M(\d+D)?|\d+D)(` + clock + `)?|` + clock + `)`,
		"idn-hostname":          label + `(\.` + label + `)*`,
		"json-pointer":          pointer,
		"relative-json-pointer": `(0|[1-9]\d*)(#|` + pointer + `)`,
		"uri-template":          `([^{}]|\{[^{}]+\})*`,
		"uuid":                  `[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`,
	} {
		compiled[format] = regexp.MustCompile("^(" + source + ")$")
	}
	return compiled
})

// HasFormat reports whether text has a format of JSON Schema, such as "date-time".
// Any text has a format that is unknown.
func HasFormat(text, format string) bool {
	isASCII := func() bool { return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) }
	switch format {
	case "":
		return true
	case "date":
		return parsed(time.Parse(time.DateOnly, text))
	case "time":
		return HasFormat("2000-01-01T"+text, "date-time")
	case "date-time": // Go refuses a leap second, and allows a comma and an hour of one digit
		text = strings.Replace(strings.ToUpper(text), ":59:60", ":59:59", 1)
		return strings.Index(text, ":") == len("2006-01-02T15") && !strings.Contains(text, ",") &&
			parsed(time.Parse(time.RFC3339, text))
	case "email", "hostname":
		return isASCII() && len(text) <= 254 && HasFormat(text, "idn-"+format)
	case "idn-email":
		address, err := mail.ParseAddress(text)
		return err == nil && (address.Address == text || text[0] == '"' && address.Name == "")
	case "ipv4", "ipv6":
		address, err := netip.ParseAddr(text)
		return err == nil && address.Is4() == (format == "ipv4") && address.Zone() == ""
	case "uri", "uri-reference":
		return isASCII() && HasFormat(text, "i"+format[1:])
	case "iri", "iri-reference", "url":
		address, err := url.Parse(text)
		return err == nil && (address.IsAbs() || format == "iri-reference") &&
			(format == "url" || !strings.ContainsAny(text, " \"<>\\^`{|}"))
	case "regex":
		return parsed(compilePattern(text))
	}
	spelling := spellings()[format]
	return spelling == nil || spelling.MatchString(text)
}

func parsed[T any](_ T, err error) bool { return err == nil }

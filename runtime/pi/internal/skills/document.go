package skills

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
)

// Document is a Markdown file with optional front matter: a skill or a prompt template.
type Document struct {
	Name, Description string
	// Hidden is disable-model-invocation.
	Hidden bool
	Body   string
}

// Parse reads the text of the document at path.
func Parse(path, text string) (d Document, err error) {
	defer func() { // the YAML library panics on some malformed tags
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%s: the front matter is not valid: %v", path, failure)
		}
	}()
	var front struct {
		Name, Description string
		Hidden            any `yaml:"disable-model-invocation"`
	}
	body := strings.ReplaceAll(text, "\r\n", "\n")
	if rest, opens := strings.CutPrefix(strings.TrimSpace(body), "---"); opens {
		var matter string
		matter, body, _ = strings.Cut(rest, "\n---")
		body = strings.TrimSpace(body)
		if err := yaml.Unmarshal([]byte(matter), &front); err != nil {
			return d, fmt.Errorf("%s: the front matter is not valid: %s", path, yaml.FormatError(err, false, false))
		}
	}
	return Document{Name: front.Name, Description: front.Description, Hidden: front.Hidden == true, Body: body}, nil
}

package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/pikit-dev/pikit/"

// Each rule is a pattern of packages, and a pattern of what they must not import. The project's own
// packages are named from its root with a leading slash. Tests are not held to these.
var importRules = []struct{ packages, forbidden, why string }{
	{`^/api\b`, `^/(spec|gen|runtime|conformance|fixtures|cmd)\b|^[^/]+\.`, "api needs only the standard library"},
	{`^/(spec|gen)\b|^/cmd/pikit-gen`, `^/api/|^/runtime\b`, "the generator must build while its output is broken"},
	{`^/spec\b`, `^/(gen|conformance)\b`, "the spec comes first"},
	{`^/runtime\b`, `^/(spec|gen|conformance|fixtures)\b`, "the runtime knows the spec only through api"},
	{`^/conformance\b`, `^/runtime\b`, "the kit sees a runtime only through the wire"},
	{`^/(api|spec|gen|conformance|fixtures|cmd)\b|^/runtime/(pi|pikobot|sidecar|model|guard)\b`, `/goja\b`, "goja stays under runtime/internal"},
	{`^/(api|runtime)/pi\b`, `/pikobot\b`, "the dialects are apart"},
	{`^/(api|runtime)/pikobot\b`, `^/(api|runtime)/pi\b|/pimodules\b`, "the dialects are apart"},
	{`^/runtime/internal/(engine|binding|loader)\b`, `^/(api|runtime)/(pi|pikobot)\b`, "the engine knows no dialect"},
}

func TestImportsRunOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range importRules {
		packages, forbidden, held := regexp.MustCompile(rule.packages), regexp.MustCompile(rule.forbidden), 0
		for line := range strings.Lines(strings.ReplaceAll(string(listing), module, "/")) {
			if names := strings.Fields(line); packages.MatchString(names[0]) {
				held++
				for _, imported := range names[1:] {
					if forbidden.MatchString(imported) {
						t.Errorf("%s imports %s, but %s", names[0], imported, rule.why)
					}
				}
			}
		}
		if held == 0 {
			t.Errorf("no package matches %s", rule.packages)
		}
	}
}

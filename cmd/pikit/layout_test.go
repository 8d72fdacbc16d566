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
	{`^/runtime/files$`, `^/`, "files is for everyone, so it needs no other part"},
	{`^/(spec|gen)\b|^/cmd/pikit-gen`, `^/api/|^/runtime\b`, "the generator must build while its output is broken"},
	{`^/spec\b`, `^/(gen|conformance)\b`, "the spec comes first"},
	{`^/runtime\b`, `^/(spec|gen|conformance|fixtures)\b`, "the runtime knows the spec only through api"},
	{`^/conformance\b`, `^/runtime\b`, "the kit sees a runtime only through the wire"},
	{
		`^/(api|spec|gen|conformance|fixtures|cmd)\b|^/runtime/(pi|pikobot|sidecar|model|guard)\b`, `/goja\b`,
		"goja stays under runtime/internal",
	},
	{`^/(api|runtime)/pi\b`, `/pikobot\b`, "the dialects are apart"},
	{`^/(api|runtime)/pikobot\b`, `^/(api|runtime)/pi\b|/pimodules\b`, "the dialects are apart"},
	{`^/runtime/internal/(js|builtin|os|values)\b`, `/(pi|pikobot)\b`, "only runtime/internal/pi knows a dialect"},
	{`^/runtime/internal\b`, `^/runtime/(pi|pikobot|sidecar)\b`, "the internals are below the packages that use them"},
	{`^/runtime/internal/js\b`, `^/runtime/internal/builtin\b`, "built-in modules are given to the VM"},
	{
		`^/runtime/internal/(os|values)\b`, `^/runtime/internal/(js|builtin)\b|/goja\b`,
		"os and values know no JavaScript",
	},
	{`^/runtime/(pi|pikobot)/internal\b`, `^/runtime/(pi|pikobot)$`, "a part does not know the whole"},
	{`^/cmd/pikit/internal\b`, `/jennifer\b|/esbuild\b`, "the command line has flags and printing only"},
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
					if forbidden.MatchString(imported) && imported != "/runtime/files" {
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

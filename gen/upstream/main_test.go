package upstream

import (
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/pikit-dev/pikit/spec"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var realSpec = sync.OnceValue(func() *spec.Spec { return must(spec.Builtin("pi")) })

// The toy is a small project whose spec agrees with toyRelease.
var toyFiles = map[string]string{
	"spec/toy/api.yaml": `# The toy.
version: 1
name: toy
upstream: 1.0.0 # moved by a bump
package: "@toy/main"
defaultProfile: host
owners:
  API:
    doc: The API.
    path: toy
    upstream: ToyAPI
    members:
      run:
        doc: Runs.
        signature: "(name: string, options?: object) => Promise<number>"
        neutral: 0 # nothing ran

events:
  opened:
    doc: Something opened.
    payload:
      name: string
    result: Veto

# Types come last but one.
types:
  Veto:
    doc: A refusal.
    fields:
      cancel?: boolean
modules:
  "@toy/main":
    doc: The package.
    aliases: ["@old/main"]
    exports: [define]
`,
	"spec/toy/profiles/host.yaml": "version: 1\nname: host\nupstream: 1.0.0\nmembers:\n  supported: " +
		"[toy.run]\nevents:\n  notification: [opened]\n",
	"spec/toy/profiles/real.yaml": "version: 1\nname: real\nreference: true\nmembers:\n  supported: " +
		"[toy.run]\nevents:\n  notification: [opened]\n",
	"spec/toy/profiles/heir.yaml":  "version: 1\nname: heir\nextends: host\n",
	"spec/toy/upstream/1.0.0.json": toyRelease,
	"adapter/package.json":         `{"version": "0.1.0", "dependencies": {"@toy/main": "1.0.0", "@toy/ui" : "1.0.0", "other": "1.0.0"}}`,
}

const toyRelease = `{"format": 1, "version": "1.0.0", "packages": {},
"events": {"opened": {"payload": "Opened", "result": "Veto"}},
"types": {
  "ToyAPI": {"fields": {"run": "(name: string, options?: Options) => Promise<number>"}},
  "Options": {"fields": {"mode?": "Mode", "done?": "(code: number) => void"}},
  "Mode": {"is": "'fast' | 'slow'"},
  "Opened": {"fields": {"type": "'opened'", "name": "string"}},
  "Veto": {"fields": {"cancel?": "boolean"}}},
"modules": {"@toy/main": {"define": "function", "Store": "class"}}}`

// edited replaces each old text by the new one after it, and insists that it is there.
func edited(t *testing.T, text string, oldNew ...string) string {
	t.Helper()
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(text, oldNew[i]) {
			t.Fatalf("there is no %q to replace", oldNew[i])
		}
		text = strings.ReplaceAll(text, oldNew[i], oldNew[i+1])
	}
	return text
}

func toyInventory(t *testing.T, oldNew ...string) *spec.Inventory {
	t.Helper()
	return must(spec.ParseInventory([]byte(edited(t, toyRelease, oldNew...))))
}

func toyProject() fstest.MapFS {
	project := fstest.MapFS{}
	for file, text := range toyFiles {
		project[file] = &fstest.MapFile{Data: []byte(text)}
	}
	return project
}

func toySpec(t *testing.T, oldNew ...string) *spec.Spec {
	t.Helper()
	project := toyProject()
	project["spec/toy/api.yaml"].Data = []byte(edited(t, toyFiles["spec/toy/api.yaml"], oldNew...))
	return must(spec.Load(project, "spec/toy"))
}

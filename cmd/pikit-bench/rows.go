package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pikit-dev/pikit/spec"
)

const piPackage = "@earendil-works/pi-coding-agent"

var communityPackages = []string{
	"pi-aliases@1.0.7", "pi-markdown-preview@0.16.0", "pi-mcp-adapter@2.36.0", "pi-mermaid@0.3.0",
	"pi-prompt-template-model@0.12.2", "pi-subagents@0.88.1", "pi-web-access@0.48.0", "pi-system-theme@0.5.0",
	"pi-sync-system-theme@0.2.5", "@aliou/pi-processes@0.12.0", "@baochunli/pi-collaborating-agents@0.4.6",
	"@agentuity/pi@2.0.21",
}

// sessionExtensions are ten of pi's examples.
var sessionExtensions = []string{
	"todo.ts", "permission-gate.ts", "protected-paths.ts", "hello.ts", "pirate.ts",
	"session-name.ts", "bookmark.ts", "confirm-destructive.ts", "input-transform.ts", "model-status.ts",
}

type bench struct {
	node, dir, scratch string
	runs               int
}

// row is one piece of work. The arguments are those of js/pi.mjs and of [work].
type row struct {
	name      string
	arguments []string
	// cold gives each run empty caches.
	cold bool
}

func (b *bench) pi() string    { return filepath.Join(b.dir, "pi", "node_modules", piPackage) }
func (b *bench) pikit() string { return filepath.Join(b.scratch, "pikit.exe") }

// example is a copy of one of pi's, away from the node_modules that would give it pi's own packages.
func (b *bench) example(name string) string { return filepath.Join(b.scratch, "examples", name) }

func (b *bench) prepare() (err error) {
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	run := func(program string, arguments ...string) error {
		cmd := exec.Command(program, arguments...)
		cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0") // as a release is built
		return cmd.Run()
	}
	dialect, err := spec.Builtin("pi")
	if err != nil {
		return err
	}
	wanted := map[string][]string{"pi": {piPackage + "@" + dialect.Upstream}, "community": communityPackages}
	for folder, packages := range wanted {
		prefix := filepath.Join(b.dir, folder)
		if _, err := os.Stat(filepath.Join(prefix, "package-lock.json")); err == nil {
			continue
		}
		install := []string{
			"install", "--prefix", prefix, "--ignore-scripts", "--legacy-peer-deps", "--omit=dev", "--no-audit",
			"--no-fund",
		}
		if err := run("npm", append(install, packages...)...); err != nil {
			return fmt.Errorf("npm install: %w", err)
		}
	}
	return errors.Join(
		run("go", "build", "-o", b.pikit(), "github.com/pikit-dev/pikit/cmd/pikit"),
		os.CopyFS(b.scratch, scripts),
		os.CopyFS(b.example(""), os.DirFS(filepath.Join(b.pi(), "examples", "extensions"))),
		b.copyProbes(100),
	)
}

func (b *bench) probe(i int) string { return filepath.Join(b.scratch, fmt.Sprintf("probe-%d.ts", i)) }

func (b *bench) copyProbes(count int) error {
	source, err := scripts.ReadFile("js/probe.ts")
	for i := 0; i < count && err == nil; i++ {
		err = os.WriteFile(b.probe(i), source, 0o644)
	}
	return err
}

func (b *bench) rows() []row {
	rows := []row{
		{name: "Load todo.ts, warm caches", arguments: []string{"load", "1", b.example("todo.ts")}},
		{name: "Load todo.ts, empty caches", arguments: []string{"load", "1", b.example("todo.ts")}, cold: true},
	}
	for _, pinned := range communityPackages {
		name := pinned[:strings.LastIndex(pinned, "@")]
		rows = append(rows, row{
			name:      "Load " + name,
			arguments: []string{"load", "1", filepath.Join(b.dir, "community", "node_modules", name)},
		})
	}
	var ten, probes []string
	for _, name := range sessionExtensions {
		ten = append(ten, b.example(name))
	}
	for i := range 100 {
		probes = append(probes, b.probe(i))
	}
	return append(rows,
		row{
			name:      "`tool_call` through permission-gate.ts",
			arguments: []string{"gate", "1", b.example("permission-gate.ts")},
		},
		row{name: "`tool_call` through 10 extensions", arguments: append([]string{"gate", "1"}, probes[:10]...)},
		row{name: "`tool_call` through 100 extensions", arguments: append([]string{"gate", "1"}, probes...)},
		row{name: "`context`, 500 messages, 1 MB", arguments: []string{"context", "500", probes[0]}},
		row{name: "`context`, 5,000 messages, 10 MB", arguments: []string{"context", "5000", probes[0]}},
		row{name: "100 sessions of 10 extensions", arguments: append([]string{"sessions", "100"}, ten...)},
		row{name: "1,000 sessions of 10 extensions", arguments: append([]string{"sessions", "1000"}, ten...)},
		row{name: "10,000 sessions of 10 extensions", arguments: append([]string{"sessions", "10000"}, ten...)},
		row{name: "CPU-bound JavaScript: hash a million characters", arguments: []string{"hash", "1000000", probes[0]}},
	)
}

package system

import (
	"slices"

	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// An extension starts its host again by running process.execPath with the script in process.argv.
// Here execPath is Node, which it needs for scripts of its own, and the script is the host's program.

func findNode(e engine.Host) string {
	if path, err := lookPath("node", Getenv(e, "PATH"), Cwd(e)); err == nil {
		return path
	}
	return "node"
}

func hostScript(e engine.Host) string {
	if restart := e.Restart(); len(restart) > 0 {
		return restart[0]
	}
	return "pikit"
}

// Command returns what runs when an extension asks for a program. Loop only.
func Command(e engine.Host, program string, args []string) (string, []string) {
	restart := e.Restart()
	if len(restart) == 0 || len(args) == 0 || args[0] != restart[0] || program != "node" && program != findNode(e) {
		return program, args
	}
	return restart[0], slices.Concat(restart[1:], args[1:])
}

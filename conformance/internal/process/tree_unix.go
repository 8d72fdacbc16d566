//go:build unix

package process

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// isolate gives the program a session of its own, which its children keep even
// when they start process groups or lose their parent.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func killOrphans(leader int) { killTree(leader) }

// killTree kills the leader's process group and, where /proc lists them, the
// rest of its session and their descendants.
func killTree(leader int) {
	doomed := map[int]bool{}
	all := running()
	for grown := true; grown; {
		grown = false
		for _, p := range all {
			if !doomed[p.id] && (p.session == leader || doomed[p.parent]) {
				doomed[p.id], grown = true, true
			}
		}
	}
	// Kill fails only for what has ended already.
	_ = syscall.Kill(-leader, syscall.SIGKILL)
	for id := range doomed {
		_ = syscall.Kill(id, syscall.SIGKILL)
	}
}

type lineage struct{ id, parent, session int }

func running() (all []lineage) {
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		stat, _ := os.ReadFile(file)
		var p lineage
		var state string
		var group int
		// The program's name comes second, in brackets, and may hold anything.
		_, noID := fmt.Sscan(string(stat), &p.id)
		_, noRest := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &p.parent, &group, &p.session)
		if noID == nil && noRest == nil {
			all = append(all, p)
		}
	}
	return all
}

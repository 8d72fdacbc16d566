package process

import (
	"os/exec"
	"strconv"
)

func isolate(*exec.Cmd) {}

// killOrphans can do nothing: taskkill finds descendants only through a living leader.
func killOrphans(int) {}

func killTree(leader int) {
	// It fails only for what has ended already.
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader)).Run()
}

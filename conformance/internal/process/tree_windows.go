package process

import (
	"os/exec"
	"strconv"
)

func isolate(*exec.Cmd) {}

// killRest can do nothing: taskkill finds descendants only through a living leader.
func killRest(int, []int) {}

// askToEnd ends the whole tree at once, since Windows has no SIGTERM.
func askToEnd(leader int) []int {
	// It fails only for what has ended already.
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader)).Run()
	return nil
}

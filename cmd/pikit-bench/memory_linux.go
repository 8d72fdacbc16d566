package main

import (
	"os"
	"syscall"
)

// peakMemory is the largest resident set of a process or any of its children, in MiB.
func peakMemory(state *os.ProcessState) float64 {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

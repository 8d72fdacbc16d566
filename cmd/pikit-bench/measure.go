package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

type measurement struct{ seconds, mebibytes float64 }

// compare alternates the two sides, so that a change in the machine's load meets both.
func (b *bench) compare(r row) (theirs, ours measurement, err error) {
	self, err := os.Executable()
	if err != nil {
		return theirs, ours, err
	}
	commands := [2][]string{
		append([]string{b.node, filepath.Join(b.scratch, "js", "pi.mjs"), b.pi()}, r.arguments...),
		append([]string{self, workCommand}, r.arguments...),
	}
	wholeProcess := r.arguments[0] == "load"
	if wholeProcess {
		commands[1] = append([]string{b.pikit(), "inspect", "--profile", "headless"}, r.arguments[2:]...)
	}
	var samples [2][]measurement
	for run := range b.runs + 1 {
		for side, command := range commands {
			home := filepath.Join(b.scratch, "home")
			if r.cold {
				home = filepath.Join(b.scratch, fmt.Sprint("home-", run))
			}
			sample, err := measure(command, home, wholeProcess)
			if err != nil {
				return theirs, ours, err
			} else if run > 0 { // the first run only fills the caches
				samples[side] = append(samples[side], sample)
			}
		}
	}
	return median(samples[0]), median(samples[1]), nil
}

// measure runs a command with all its caches in home. The time is the whole process's, or else the one that it prints.
func measure(command []string, home string, wholeProcess bool) (m measurement, err error) {
	if err := os.MkdirAll(home, 0o755); err != nil {
		return m, err
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = home
	cmd.Env = append(os.Environ(), "HOME="+home, "TMPDIR="+home, "XDG_CACHE_HOME="+filepath.Join(home, ".cache"))
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return m, fmt.Errorf("%s: %w\n%s%s", command[0], err, &stdout, &stderr)
	}
	m = measurement{time.Since(began).Seconds(), peakMemory(cmd.ProcessState)}
	if !wholeProcess {
		m.seconds, err = strconv.ParseFloat(strings.TrimSpace(stdout.String()), 64)
	}
	return m, err
}

func median(samples []measurement) measurement {
	var seconds, mebibytes []float64
	for _, sample := range samples {
		seconds, mebibytes = append(seconds, sample.seconds), append(mebibytes, sample.mebibytes)
	}
	slices.Sort(seconds)
	slices.Sort(mebibytes)
	return measurement{seconds[len(samples)/2], mebibytes[len(samples)/2]}
}

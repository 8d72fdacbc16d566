package proc

import (
	"os"
	"sync"
)

var tracked struct {
	sync.Mutex
	leaders map[*os.Process]bool
	observe func(pid int, alive bool)
}

// Track notes a group made with [Isolate], so that it is killed even if this
// process crashes. Call forget once the group is gone or has been let go.
func Track(leader *os.Process) (forget func()) {
	setTracked(leader, leader.Pid, true)
	pid := leader.Pid
	return sync.OnceFunc(func() { setTracked(leader, pid, false) })
}

func setTracked(leader *os.Process, pid int, alive bool) {
	tracked.Lock()
	defer tracked.Unlock()
	if tracked.observe == nil {
		return
	}
	tracked.observe(pid, alive)
	if alive {
		tracked.leaders[leader] = true
	} else {
		delete(tracked.leaders, leader)
	}
}

// Observe has every later [Track] and its forget reported.
func Observe(observe func(pid int, alive bool)) {
	tracked.Lock()
	defer tracked.Unlock()
	tracked.observe, tracked.leaders = observe, map[*os.Process]bool{}
}

// KillTracked ends the groups that were tracked since [Observe].
func KillTracked() {
	tracked.Lock()
	defer tracked.Unlock()
	for leader := range tracked.leaders {
		_ = Kill(leader) // the process is on its way out, with nobody to tell
	}
}

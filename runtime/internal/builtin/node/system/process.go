package system

import (
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// processModule is "native:process".
func processModule(e engine.Host) any {
	started := time.Now()
	return map[string]any{
		"platform": nodeName(runtime.GOOS), "arch": nodeName(runtime.GOARCH),
		"pid": os.Getpid(), "ppid": os.Getppid(),
		"getuid": os.Getuid, "geteuid": os.Geteuid, "getgid": os.Getgid, "getegid": os.Getegid,
		"getgroups": func() goja.Value {
			groups, _ := os.Getgroups() // none, where the system has none
			ids := make([]any, len(groups))
			for i, id := range groups {
				ids[i] = id
			}
			return osio.ToJS(e, ids)
		},
		"env":         e.Runtime().NewDynamicObject(EnvironmentOf(e)),
		"cwd":         func() string { return Cwd(e) },
		"chdir":       func(path string) { chdir(e, path) },
		"hostUmask":   hostUmask,
		"setUmask":    func(mask int) { stateOf(e).umask = mask },
		"nanoseconds": func() int64 { return int64(time.Since(started)) },
		"print":       func(data goja.Value) { _, _ = e.Output().Write(osio.Bytes(e, data)) },
		"signals":     func() goja.Value { return osio.ToJS(e, signals()) },
		"isHost":      reachesHost,
		"kill": func(pid, signal int) goja.Value {
			return osio.Failure(e, "kill", kill(pid, syscall.Signal(signal)))
		},
		"findNode":   func() string { return findNode(e) },
		"hostScript": func() string { return hostScript(e) },
		"usage":      func() goja.Value { return osio.ToJS(e, append(cpuUsage(), memoryUsage()...)) },
		"onClose":    func(callback goja.Value) { e.OnClose(func() { e.Call(callback) }) },
		"refuse": func(member, message string) {
			if scope := e.Scope(); scope != nil && scope.Owner != nil {
				scope.Owner.Report(api.Diagnostic{Kind: "unsupported_api", Member: member, Message: message})
			}
		},
	}
}

// nodeName translates Go's name of a system or processor.
func nodeName(name string) string {
	switch name {
	case "windows":
		return "win32"
	case "amd64":
		return "x64"
	case "386":
		return "ia32"
	case "ppc64le":
		return "ppc64"
	}
	return name
}

func chdir(e engine.Host, path string) {
	from := Cwd(e)
	to, err := filepath.EvalSymlinks(Resolve(from, path))
	if err == nil {
		err = enterable(to)
	}
	if err != nil {
		panic((&callError{err, "chdir", []string{from, path}}).toJS(e))
	}
	stateOf(e).moved[startingDirectory(e)] = to
}

func enterable(directory string) error {
	info, err := os.Stat(directory)
	if err != nil {
		return err
	} else if !info.IsDir() {
		return syscall.ENOTDIR
	}
	return access(directory, executeOK)
}

func memoryUsage() osio.Fields {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/goal:bytes"},
	}
	metrics.Read(samples)
	bytes := func(i int) uint64 { return samples[i].Value.Uint64() }
	return osio.Fields{"rss", bytes(0) - bytes(1), "heapUsed", bytes(2), "heapTotal", max(bytes(2), bytes(3))}
}

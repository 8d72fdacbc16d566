package system

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
)

func uname() osio.Fields {
	v := windows.RtlGetVersion()
	release := fmt.Sprintf("%d.%d.%d", v.MajorVersion, v.MinorVersion, v.BuildNumber)
	machine := strings.NewReplacer("amd64", "x86_64", "386", "i686").Replace(runtime.GOARCH)
	return osio.Fields{"type", "Windows_NT", "release", release, "version", "Windows " + release, "machine", machine}
}

func load() osio.Fields {
	var status struct { // MEMORYSTATUSEX
		length, _   uint32
		total, free uint64
		_           [5]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx").
		Call(uintptr(unsafe.Pointer(&status)))
	return osio.Fields{
		"total", status.total, "free", status.free, "uptime", windows.DurationSinceBoot().Seconds(), "averages",
		make([]float64, 3),
	}
}

func cpus() []osio.Fields { return untimedCPUs(os.Getenv("PROCESSOR_IDENTIFIER")) }

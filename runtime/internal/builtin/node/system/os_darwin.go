package system

import (
	"encoding/binary"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
)

// load gives 0 for whatever the system will not tell.
func load() osio.Fields {
	total, _ := unix.SysctlUint64("hw.memsize")
	freePages, _ := unix.SysctlUint32("vm.page_free_count")
	uptime := int64(0)
	if booted, err := unix.SysctlTimeval("kern.boottime"); err == nil {
		uptime = time.Now().Unix() - booted.Sec
	}
	averages := make([]float64, 3)
	if raw, err := unix.SysctlRaw("vm.loadavg"); err == nil && len(raw) >= 24 { // three uint32, padding, and a long
		for i := range averages {
			averages[i] = float64(binary.NativeEndian.Uint32(raw[4*i:])) / float64(binary.NativeEndian.Uint64(raw[16:]))
		}
	}
	return osio.Fields{
		"total", total, "free", int(freePages) * os.Getpagesize(), "uptime", uptime, "averages", averages,
	}
}

func cpus() []osio.Fields {
	model, _ := unix.Sysctl("machdep.cpu.brand_string")
	return untimedCPUs(model)
}

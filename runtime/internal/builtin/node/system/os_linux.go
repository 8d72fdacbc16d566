package system

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
)

// procFile reads a file of /proc, which a sandbox may hide.
func procFile(name string) string {
	data, _ := os.ReadFile("/proc/" + name)
	return string(data)
}

// field finds "NAME: VALUE" among lines.
func field(lines, name string) string {
	for line := range strings.Lines(lines) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func load() osio.Fields {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // it fails only for a bad pointer
	unit := float64(info.Unit)
	free := float64(info.Freeram) * unit
	kilobytes, err := strconv.ParseFloat(strings.TrimSuffix(field(procFile("meminfo"), "MemAvailable"), " kB"), 64)
	if err == nil {
		free = kilobytes * 1024
	}
	const scale = 1 << 16
	averages := []float64{
		float64(info.Loads[0]) / scale, float64(info.Loads[1]) / scale, float64(info.Loads[2]) / scale,
	}
	return osio.Fields{
		"total", float64(info.Totalram) * unit, "free", free, "uptime", info.Uptime, "averages", averages,
	}
}

func cpus() []osio.Fields {
	const tick = 10 // milliseconds
	details := procFile("cpuinfo")
	megahertz, _ := strconv.ParseFloat(field(details, "cpu MHz"), 64)
	var all []osio.Fields
	for line := range strings.Lines(procFile("stat")) {
		var name string
		var user, nice, system, idle, waiting, irq float64
		_, err := fmt.Sscan(line, &name, &user, &nice, &system, &idle, &waiting, &irq)
		if err == nil && name != "cpu" && strings.HasPrefix(name, "cpu") {
			all = append(all, cpu(field(details, "model name"), int(megahertz),
				[5]float64{user * tick, nice * tick, system * tick, idle * tick, irq * tick}))
		}
	}
	if all == nil {
		return untimedCPUs("")
	}
	return all
}

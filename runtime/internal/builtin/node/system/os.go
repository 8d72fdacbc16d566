package system

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"os/user"
	"runtime"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// osModule is "native:os".
func osModule(e engine.Host) any {
	facts := func(read func() osio.Fields) func() goja.Value {
		return func() goja.Value { return osio.ToJS(e, read()) }
	}
	return map[string]any{
		"hostname":     os.Hostname,
		"parallelism":  runtime.NumCPU(),
		"littleEndian": binary.NativeEndian.Uint16([]byte{1, 0}) == 1,
		"uname":        facts(uname),
		"load":         facts(load),
		"cpus":         func() goja.Value { return osio.ToJS(e, cpus()) },
		"errnos":       func() goja.Value { return osio.ToJS(e, osio.Errnos()) },
		"user": func() (goja.Value, error) {
			current, err := user.Current()
			if err != nil {
				return nil, err
			}
			return osio.ToJS(e, osio.Fields{"username", current.Username, "homedir", current.HomeDir}), nil
		},
		"addresses": func() (goja.Value, error) {
			all, err := addresses()
			return osio.ToJS(e, all), err
		},
	}
}

// cpu describes one processor. times are milliseconds in user, nice, sys, idle and irq.
func cpu(model string, megahertz int, times [5]float64) osio.Fields {
	return osio.Fields{"model", cmp.Or(model, "unknown"), "speed", megahertz, "times",
		osio.Fields{"user", times[0], "nice", times[1], "sys", times[2], "idle", times[3], "irq", times[4]}}
}

// untimedCPUs is for systems that tell the times only through cgo.
func untimedCPUs(model string) []osio.Fields {
	all := make([]osio.Fields, runtime.NumCPU())
	for i := range all {
		all[i] = cpu(model, 0, [5]float64{})
	}
	return all
}

func addresses() ([]osio.Fields, error) {
	adapters, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var all []osio.Fields
	for _, adapter := range adapters {
		assigned, err := adapter.Addrs()
		if err != nil || adapter.Flags&net.FlagUp == 0 || adapter.Flags&net.FlagRunning == 0 {
			continue
		}
		for _, address := range assigned {
			if network, ok := address.(*net.IPNet); ok {
				all = append(all, describeAddress(adapter, network))
			}
		}
	}
	return all, nil
}

func describeAddress(adapter net.Interface, network *net.IPNet) osio.Fields {
	prefix, _ := network.Mask.Size()
	family, scope := "IPv4", osio.Fields{}
	if network.IP.To4() == nil {
		family, scope = "IPv6", osio.Fields{"scopeid", 0}
		if network.IP.IsLinkLocalUnicast() {
			scope[1] = adapter.Index
		}
	}
	return append(osio.Fields{
		"name", adapter.Name, "address", network.IP.String(), "netmask", net.IP(network.Mask).String(),
		"family", family,
		"mac", cmp.Or(adapter.HardwareAddr.String(), "00:00:00:00:00:00"), "internal",
		adapter.Flags&net.FlagLoopback != 0,
		"cidr", fmt.Sprintf("%s/%d", network.IP, prefix),
	}, scope...)
}

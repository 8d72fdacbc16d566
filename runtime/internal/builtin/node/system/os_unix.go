//go:build unix

package system

import (
	"golang.org/x/sys/unix"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
)

func uname() osio.Fields {
	var name unix.Utsname
	_ = unix.Uname(&name) // it fails only for a bad pointer
	text := unix.ByteSliceToString
	return osio.Fields{
		"type", text(name.Sysname[:]), "release", text(name.Release[:]), "version", text(name.Version[:]), "machine",
		text(name.Machine[:]),
	}
}

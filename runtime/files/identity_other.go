//go:build !linux && !darwin

package files

import (
	"io/fs"
	"os"
)

func isReplaceable(string, fs.FileInfo) bool { return true }

func keepOwner(*os.File, fs.FileInfo) error { return nil }

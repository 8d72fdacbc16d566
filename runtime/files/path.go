package files

import "path/filepath"

// RealPath follows the links in as much of an absolute path as exists, so that a file has the
// same name before and after it is made.
func RealPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	} else if parent := filepath.Dir(path); parent != path {
		return filepath.Join(RealPath(parent), filepath.Base(path))
	}
	return path
}

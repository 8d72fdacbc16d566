package system

import "golang.org/x/sys/unix"

// birthTime gives the time of the last change where the file system keeps no other.
func birthTime(s *unix.Stat_t, directory int, path string, flags int) unix.Timespec {
	var x unix.Statx_t
	if unix.Statx(directory, path, flags|unix.AT_EMPTY_PATH, unix.STATX_BTIME, &x) != nil ||
		x.Mask&unix.STATX_BTIME == 0 {
		return s.Ctim
	}
	return unix.NsecToTimespec(x.Btime.Sec*1e9 + int64(x.Btime.Nsec))
}

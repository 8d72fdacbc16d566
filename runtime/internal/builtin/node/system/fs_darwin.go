package system

import "golang.org/x/sys/unix"

func birthTime(s *unix.Stat_t, _ int, _ string, _ int) unix.Timespec { return s.Btim }

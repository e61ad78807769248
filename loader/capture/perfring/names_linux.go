package perfring

import (
	"io/fs"
	"strconv"
)

// findTasks learns the names of the tasks that are alive, which may be gone when their events are read.
func (s *Source) findTasks() {
	tids := s.plan.tasks
	if len(s.plan.PIDs) == 0 {
		tids = nil
		entries, _ := fs.ReadDir(s.plan.proc, ".") // Without proc, only records give names.
		for _, entry := range entries {
			if _, err := strconv.Atoi(entry.Name()); err == nil {
				tids = append(tids, threads(s.plan.proc, entry.Name())...)
			}
		}
	}
	for _, tid := range tids {
		if s.names.find(int32(tid)); s.mappings != nil && leadsProcess(s.plan.proc, tid) {
			s.mappings.find(int32(tid))
		}
	}
}

func (s *Source) readNames() {
	s.scratch, s.records = s.scratch[:0], s.records[:0]
	for _, r := range s.naming {
		start := len(s.scratch)
		s.scratch, _ = r.readForward(s.scratch)
		s.records, _ = splitRecords(s.records, s.scratch[start:])
	}
	s.names.learn(s.records, s.mappings)
}

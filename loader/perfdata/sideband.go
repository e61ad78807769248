package perfdata

import (
	"bytes"

	"github.com/tracefin/tracefin/model"
)

// readSideband reads the kernel's records that say what the samples' pids and addresses mean.
func (s *scanner) readSideband(r record) {
	at, _ := s.stampOf(r)
	c := cursor{order: s.order, rest: r.body()}
	switch r.kind {
	case recordComm:
		_, pid := c.pid(), c.pid()
		if name, ok := s.tasks.intern(untilZero(c.rest)); ok && !c.short {
			s.tasks.addChange(taskChange{time: at.time, pid: pid, name: name})
		}
	case recordFork:
		process, parentProcess, pid, parent := c.pid(), c.pid(), c.pid(), c.pid()
		// perf makes up a fork for each task that was there before, and lists its mappings anew.
		copies := process != parentProcess && r.misc&miscMadeUpFork == 0 && at.time != 0
		if !c.short {
			s.tasks.addChange(taskChange{time: at.time, pid: pid, forked: true, parent: parent})
		}
		if copies && !c.short {
			s.tasks.addProcess(process, parentProcess, at.time)
		}
	case recordMmap, recordMmap2:
		s.readMapping(r, &c, at.time)
	case recordKsymbol:
		start, size := c.uint64(), c.uint32()
		typeAndFlags := c.take(2, 2)
		const unregistered = 1
		if !c.short && s.order.uint16(typeAndFlags[2:])&unregistered == 0 {
			s.addKernelMapping(mapping{start: start, end: start + uint64(size), base: start, time: at.time}, untilZero(c.rest))
		}
	}
}

func (s *scanner) readMapping(r record, c *cursor, time model.Time) {
	process, _ := c.pid(), c.pid()
	start, size, fileOffset := c.uint64(), c.uint64(), c.uint64()
	var identity []byte
	if r.kind == recordMmap2 {
		identity = c.take(1, 32)
	}
	if c.short || r.misc&miscDataMap != 0 {
		return
	}
	m, path := mapping{start: start, end: start + min(size, ^start), base: start, time: time}, untilZero(c.rest)
	switch r.misc & modeMask {
	case modeUser:
		if m.base -= fileOffset; bytes.HasPrefix(path, []byte("//anon")) {
			path = nil
		}
		s.tasks.addMapping(process, m, path)
	case modeKernel:
		// The kernel's own name is followed by that of a symbol, whose address stands in for the offset.
		if anchor, isCore := bytes.CutPrefix(path, []byte(coreName)); isCore {
			s.kernel.anchor, s.kernel.anchorAddress = string(anchor), fileOffset
			m.start, m.base, path = max(start, fileOffset), max(start, fileOffset), []byte(coreName)
			if len(identity) > 0 && r.misc&miscMapBuildID != 0 {
				s.kernel.setBuildID(identity[4:], identity[0])
			}
		}
		s.addKernelMapping(m, path)
	}
}

func (s *scanner) addKernelMapping(m mapping, name []byte) {
	var ok bool
	if m.object, ok = s.tasks.intern(name); ok && s.tasks.admit() {
		s.kernel.space.add(m)
	}
}

package perfdata

import (
	"bytes"

	"github.com/tracefin/tracefin/loader/symbols"
	"github.com/tracefin/tracefin/model"
)

// readSideband reads the kernel's records that say what the samples' pids and addresses mean.
func (s *scanner) readSideband(r record) {
	at, _ := s.stampOf(r)
	c := cursor{order: s.order, rest: r.body()}
	switch r.kind {
	case recordComm:
		process, pid := c.pid(), c.pid()
		if name, ok := s.tasks.intern(untilZero(c.rest)); ok && !c.short {
			s.tasks.addChange(taskChange{time: at.time, pid: pid, name: name}, process)
		}
	case recordFork:
		process, parentProcess, pid, parent := c.pid(), c.pid(), c.pid(), c.pid()
		// perf makes up a fork for each task that was there before, and lists its mappings anew.
		copies := process != parentProcess && r.misc&miscMadeUpFork == 0 && at.time != 0
		if !c.short {
			s.tasks.addChange(taskChange{time: at.time, pid: pid, forked: true, parent: parent}, process)
		}
		if copies && !c.short {
			s.tasks.addProcess(process, parentProcess, at.time)
		}
	case recordMmap, recordMmap2:
		s.readMapping(r, &c, at.time)
	case recordThrottle, recordUnthrottle:
		s.coverage.addThrottle(r.kind == recordThrottle, at, &c)
	case recordKsymbol:
		start, size := c.uint64(), c.uint32()
		typeAndFlags := c.take(2, 2)
		const unregistered = 1
		if !c.short && s.order.uint16(typeAndFlags[2:])&unregistered == 0 {
			program := object{kind: kernelProgram, path: string(clipped(untilZero(c.rest)))}
			s.addKernelMapping(mapping{start: start, end: start + uint64(size), base: start, time: at.time}, program)
		}
	}
}

func (s *scanner) readMapping(r record, c *cursor, time model.Time) {
	process, _ := c.pid(), c.pid()
	start, size, fileOffset := c.uint64(), c.uint64(), c.uint64()
	mapped, buildID := symbols.Mapping{Offset: fileOffset, Size: size}, ""
	if r.kind == recordMmap2 {
		if identity := c.take(1, 32); !c.short && r.misc&miscMapBuildID != 0 {
			buildID = buildIDText(identity[4:], identity[0])
		} else if !c.short {
			mapped.Inode, mapped.Generation = s.order.uint64(identity[8:]), s.order.uint64(identity[16:])
		}
	}
	if c.short || r.misc&miscDataMap != 0 {
		return
	}
	m, path := mapping{start: start, end: start + min(size, ^start), base: start, time: time}, untilZero(c.rest)
	switch r.misc & modeMask {
	case modeUser:
		m.base -= fileOffset
		if o := userObject(path, process, buildID); s.tasks.addMapping(process, m, o) && o.kind == userFile {
			s.tasks.noteMapped(o.path, mapped)
		}
	case modeKernel:
		// The kernel's own name is followed by that of a symbol, whose address stands in for the offset.
		if anchor, isCore := bytes.CutPrefix(path, []byte(coreName)); isCore {
			s.kernel.anchor, s.kernel.anchorAddress, s.kernel.buildID = string(anchor), fileOffset, buildID
			m.start, m.base = max(start, fileOffset), max(start, fileOffset)
			s.addKernelMapping(m, object{kind: kernelCode, path: coreName})
		} else {
			s.addKernelMapping(m, moduleObject(path, buildID))
		}
	}
}

func (s *scanner) addKernelMapping(m mapping, o object) {
	if m.object = s.tasks.internObject(o); m.object == nil || !s.tasks.admit() {
		return
	}
	if s.kernel.space.add(m); o.kind == kernelModule && o.path != o.module {
		s.kernel.modules[o.module] = o.path
	}
}

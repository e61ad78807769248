package perfdata

import (
	"fmt"
	"io"
)

// readHeaderRecord reads perf's own records. In a pipe they stand for the headers.
func (s *scanner) readHeaderRecord(r record, p *part) {
	c := cursor{order: s.order, rest: r.body()}
	switch r.kind {
	case recordAttr:
		s.readAttrRecord(r.body(), p)
	case recordTracingData:
		start := s.walker.at + int64(len(r.bytes))
		s.readTracingData(io.NewSectionReader(p.data, 0, p.end), section{uint64(start), uint64(s.walker.offset - start)})
	case recordBuildID:
		s.readBuildID(r)
	case recordFeature:
		id := feature(c.uint64())
		s.readFeature(id, c.rest)
	case recordEventUpdate:
		const updateName = 2
		if what, named := c.uint64(), s.attrs.byID[c.uint64()]; what == updateName && named != nil {
			named.setName(string(clipped(untilZero(c.rest))))
		}
	case recordIDIndex:
		s.readIDIndex(&c)
	case recordThreadMap:
		s.coverage.readThreadMap(&c)
	case recordAuxTrace:
		s.note("its hardware trace (Intel PT, CoreSight or Arm SPE) is not decoded; perf inject --itrace makes samples of it")
	case recordStat:
		s.note("the counts of perf stat are not shown; perf stat report prints them")
	case recordCompressed, recordCompressed2:
		s.packed = true
	}
}

func (s *scanner) readAttrRecord(body []byte, p *part) {
	c := cursor{order: s.order, rest: body}
	c.uint32()
	size := uint64(max(c.uint32(), minAttrSize))
	err := errCutShort
	if size <= uint64(len(body)) {
		err = s.attrs.add(s.order, body[:size], body[size:])
	}
	if err != nil {
		s.damage.Note(fmt.Errorf("the list of events, at %s: %w", p.describe(s.walker.at), err))
		return
	}
	s.tracing.findSwitch(s.attrs.all[len(s.attrs.all)-1])
}

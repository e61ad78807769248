package stream

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/tracefin/tracefin/model"
)

const bucketSize = 12

// summary writes that of a whole block.
func (e *indexEncoder) summary(s *summary) {
	e.record()
	e.span(s.span)
	e.bool(s.isGap)
	if !s.span.Empty() {
		e.time(s.opening.last)
		e.time(max(s.opening.heirAt, s.opening.last))
		for _, pid := range []model.PID{s.opening.pid, s.opening.heir, s.end.pid, s.end.rowPID} {
			e.pid(pid)
		}
		e.bool(s.opening.afterGap)
		e.bool(s.opening.isLoss)
		e.int(int(s.shift))
		e.int(len(s.buckets))
	}
	for _, b := range s.buckets {
		e.frame = binary.LittleEndian.AppendUint64(e.frame, uint64(b.events)|uint64(uint32(b.task))<<32)
		e.frame = binary.LittleEndian.AppendUint32(e.frame, uint32(b.busy)|uint32(b.rank)<<16)
	}
	e.contents(s.contents)
}

func (d *indexDecoder) summary(typeCount int) *summary {
	d.record()
	s := &summary{span: d.keys(), isGap: d.bool()}
	if !s.span.Empty() {
		s.opening = opening{first: s.span.First, last: d.time(), heirAt: d.time(), pid: d.pid(), heir: d.pid()}
		s.end = joint{time: s.span.Last, pid: d.pid(), rowPID: d.pid(), valid: true}
		s.opening.afterGap, s.opening.isLoss = d.bool(), d.bool()
		s.shift = uint8(d.upTo(62))
		packed := d.bytes(d.upTo(maxBuckets) * bucketSize)
		if len(packed) > 0 {
			s.buckets = make([]bucket, len(packed)/bucketSize)
		}
		for i := range s.buckets {
			low, high := binary.LittleEndian.Uint64(packed[i*bucketSize:]), binary.LittleEndian.Uint32(packed[i*bucketSize+8:])
			s.buckets[i] = bucket{events: uint32(low), task: model.PID(low >> 32), busy: uint16(high), rank: uint16(high >> 16)}
		}
	}
	s.contents = d.contents(s.span, typeCount)
	return s
}

func (e *indexEncoder) contents(c *contents) {
	e.span(c.times)
	e.int(c.allRows)
	e.int(c.switches)
	e.int(c.mismatches)
	e.time(c.outline.earliest)
	e.time(c.outline.longestPause)
	e.bool(c.manyTasks)
	e.int(len(c.types))
	for _, index := range c.types {
		e.int(int(index))
	}
	e.int(len(c.pids))
	for _, pid := range c.pids {
		e.frame = binary.LittleEndian.AppendUint32(e.frame, uint32(pid))
	}
	e.int(len(c.outline.gaps))
	for _, g := range c.outline.gaps {
		e.gap(g)
	}
}

func (d *indexDecoder) contents(keys model.Span, typeCount int) *contents {
	c := &contents{times: d.span(), rows: d.upTo(math.MaxInt32)}
	d.check(keys.Empty() == (c.rows == 0))
	c.allRows, c.switches, c.mismatches = c.rows, d.upTo(c.rows), d.upTo(c.rows)
	c.outline = outline{keys: keys, earliest: d.time(), longestPause: d.time()}
	c.manyTasks = d.bool()
	c.types = make([]TypeIndex, d.count(1))
	for i := range c.types {
		c.types[i] = TypeIndex(d.upTo(int(LossType)))
		d.check(int(c.types[i]) < typeCount || c.types[i] == LossType)
	}
	packed := d.bytes(4 * d.count(4))
	c.pids = make([]model.PID, len(packed)/4)
	for i := range c.pids {
		c.pids[i] = model.PID(binary.LittleEndian.Uint32(packed[4*i:]))
	}
	for n := d.count(1); n > 0 && d.err == nil; n-- {
		c.outline.gaps = append(c.outline.gaps, d.gap())
	}
	return c
}

func (e *indexEncoder) gap(g laneGap) {
	e.span(g.span)
	e.time(g.step)
	e.bool(g.vague)
	e.bool(g.listed)
	e.string(g.reason.String())
	if e.bool(g.cause != nil); g.cause != nil {
		e.string(g.cause.Error())
	}
}

func (d *indexDecoder) gap() laneGap {
	g := laneGap{span: d.span(), step: d.time(), vague: d.bool(), listed: d.bool()}
	reason, known := model.ParseGapReason(d.string())
	d.check(known)
	g.reason = reason
	if d.bool() {
		g.cause = errors.New(d.string())
	}
	return g
}

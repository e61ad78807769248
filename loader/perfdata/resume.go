package perfdata

// A run of so many records is taken as the place to go on from after damage.
const convincingRun = 4

// runBytes holds the headers of such a run.
const runBytes = (convincingRun-1)*maxRecordSize + recordHeaderSize

// resume moves from a place that holds no record to the next that seems to, or to the end.
func (w *walker) resume(stopped func() bool) {
	w.err = nil
	for w.skip(1); w.end-w.offset >= recordHeaderSize; w.skip(1) {
		if int64(len(w.window)) < min(runBytes, w.end-w.offset) {
			if w.fill(runBytes); w.err != nil || stopped() {
				break
			}
		}
		if w.order.sizeOf(w.window) > 0 && w.order.startsRun(w.window, w.end-w.offset) {
			within := w.runWithinFirst()
			if within == 0 {
				return
			}
			w.skip(int64(within - 1))
		}
	}
	w.skip(w.end - w.offset)
}

// runWithinFirst returns where a run starts inside a large first record, or 0.
// Bytes that pass for a header by chance would otherwise hide all that they claim.
func (w *walker) runWithinFirst() int {
	const large = 256
	size := w.order.sizeOf(w.window)
	for at := 1; at < size && size > large; at++ {
		if w.order.startsRun(w.window[at:], w.end-w.offset-int64(at)) {
			return at
		}
	}
	return 0
}

// startsRun looks at the start of the bytes that are left of a part.
func (o byteOrder) startsRun(start []byte, left int64) bool {
	at := 0
	for range convincingRun {
		if len(start) < at+recordHeaderSize {
			return at > 0 && int64(at) <= left
		}
		kind, size := recordKind(o.uint32(start[at:])), o.sizeOf(start[at:])
		// A record of the kernel's is padded to 8 bytes, and is more than a header.
		// Two equal halves are rather the pid and tid of a big-endian record.
		if size == 0 || kind < recordAttr && (size%8 != 0 || size == recordHeaderSize) || uint32(kind) == o.uint32(start[at+4:]) {
			return false
		}
		at += size
	}
	return int64(at) <= left
}

// leadsOn reports whether a header, or the end, follows the latest record.
func (w *walker) leadsOn() bool {
	return len(w.window) < recordHeaderSize || w.order.sizeOf(w.window) > 0
}

// resumeWithin goes back into the latest record if others start there, at or after a place.
func (w *walker) resumeWithin(r record, from int) bool {
	if w.offset != w.at+int64(len(r.bytes)) {
		return false
	}
	for at := from; at < len(r.bytes); at += 8 {
		if offset := w.at + int64(at); w.order.startsRun(w.latest[at:], w.end-offset) {
			w.offset, w.window = offset, w.latest[at:]
			return true
		}
	}
	return false
}

// uncover finds the records hidden by one whose size damage has made too large.
// It looks only where something is surely wrong, since any bytes can pass for records.
func (s *scanner) uncover(r record) bool {
	fields, trailer, known := s.sizeByContents(r)
	if known && len(r.bytes) <= fields+trailer || !known && s.walker.leadsOn() {
		return false
	}
	return s.walker.resumeWithin(r, fields)
}

// sizeByContents returns the size of a record's own fields, header included, and of the trailer after them.
func (f *File) sizeByContents(r record) (fields, trailer int, known bool) {
	withName := func(at int) int { return at + len(untilZero(r.bytes[min(at, len(r.bytes)):]))&^7 + 8 }
	switch r.kind {
	case recordSample:
		// Nothing of a sample that cannot be read is known to be its own.
		a := f.attrs.ofSample(f.order, r.body())
		if a == nil {
			return recordHeaderSize, 0, true
		}
		s := a.split(f.order, r.bytes)
		if s.short {
			return recordHeaderSize, 0, true
		}
		return (len(r.bytes) - len(s.rest) + 7) &^ 7, 0, a.sampleType&^sampleShown == 0
	case recordFinishedRound:
		return recordHeaderSize, 0, true
	case recordSwitch:
		fields = recordHeaderSize
	case recordCPUSwitch, recordLostSamples:
		fields = 16
	case recordLost:
		fields = 24
	case recordFork, recordExit:
		fields = 32
	case recordComm:
		fields = withName(16)
	case recordMmap:
		fields = withName(40)
	case recordMmap2:
		fields = withName(72)
	default:
		return recordHeaderSize, 0, false
	}
	if a := f.attrs.ofOther(f.order, r.body()); a != nil {
		trailer = a.trailer.size
	}
	return fields, trailer, true
}

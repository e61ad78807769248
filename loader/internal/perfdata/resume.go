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
			return
		}
	}
	w.skip(w.end - w.offset)
}

// startsRun looks at the start of the bytes that are left of a part.
func (o byteOrder) startsRun(start []byte, left int64) bool {
	at := 0
	for range convincingRun {
		if len(start) < at+recordHeaderSize {
			return at > 0 && int64(at) <= left
		}
		size := o.sizeOf(start[at:])
		// A record of the kernel's is padded to 8 bytes, and is more than a header.
		if size == 0 || recordKind(o.uint32(start[at:])) < recordAttr && (size%8 != 0 || size == recordHeaderSize) {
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

// resumeWithin goes back into the latest record if others start there, as they
// do when damage has made its size too large.
func (w *walker) resumeWithin(r record) bool {
	if w.offset != w.at+int64(len(r.bytes)) {
		return false
	}
	for at := recordHeaderSize; at < len(r.bytes); at += 8 {
		if offset := w.at + int64(at); w.order.startsRun(w.latest[at:], w.end-offset) {
			w.offset, w.window = offset, w.latest[at:]
			return true
		}
	}
	return false
}

// mayHideOthers reports whether a record's size can be too large without the next showing it.
func (f *File) mayHideOthers(r record) bool {
	if r.kind != recordSample {
		return r.kind < recordAttr || r.kind == recordFinishedRound
	}
	a := f.attrs.ofSample(f.order, r.body())
	return a == nil || a.sampleType&^sampleShown == 0 && len(a.split(f.order, r.bytes).rest) > 0
}

package ftracetext

import (
	"bytes"
	"fmt"

	"github.com/tracefin/tracefin/loader/ftracetext/textevent"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// reader turns lines into records, one after another.
type reader struct {
	types *textevent.Table
	names *nameTable
	spool *spool
	// buffers starts with the top buffer.
	buffers   []*buffer
	instances map[string]*buffer
	lanes     []*lane
	unwritten int
	stacks    map[stackKey][]frame

	// line is where the line that is being read starts.
	line place
	// open is the latest event, which further lines may continue.
	open openEvent
	// held is a short line that may be the start of a task's name, or one that a call chain may follow.
	held textLine
	// payload and text are spaces to work in.
	payload, text []byte

	events int64
	latest model.Time
	// timing is the first event's.
	timing    timing
	hasHeader bool
	details   []stream.Detail
	strays    strays
	gaps      textGaps
	dump      dumpTable
	// isPerf is set if the first event is perf script's, and isSparse if that has fewer columns than usual.
	isPerf, isSparse bool
	onRow            func(cpu int, lineOffset int64)
	// promised is the number of events that the header counts.
	promised int64
	// endsEarly is set if there are fewer, and the last line has no newline.
	endsEarly bool

	// begun is set from a header or an event on: what comes before is no damage.
	begun bool
	// current is the latest event's lane, and lastEvent its line.
	current   *lane
	lastEvent place
	faults    int
	// unplaced holds the faults that no block reports.
	unplaced []error
}

func newReader(machine Machine, inMemory int) *reader {
	return &reader{
		types: textevent.NewTable(machine.Types), names: newNameTable(machine.Names), spool: newSpool(inMemory), onRow: machine.OnRow,
		buffers: []*buffer{{name: topName, lanes: map[int]*lane{}}}, instances: map[string]*buffer{}, stacks: map[stackKey][]frame{},
	}
}

// readLine reads a line that is not as any chunk has it.
func (r *reader) readLine(t textLine) {
	p := preparedLine{textLine: t}
	p.isEvent = !t.holed && p.line.parse(t.text)
	r.readPrepared(&p)
}

func (r *reader) readPrepared(p *preparedLine) {
	t := &p.textLine
	if t.holed {
		r.readHoled(*t)
		return
	}
	// What looks like perf's line among ftrace's is a marker's text.
	if !p.isEvent || p.line.perf && !r.isPerf && r.current != nil {
		if r.readSparse(*t) {
			return
		}
		r.releaseHeld()
		if t.end == ended && len(t.stamp) == 0 && len(t.text) > 0 && (len(t.whole) < commWidth || r.mayStartSparse(t.text)) {
			r.held = t.clone()
		} else {
			r.readOther(*t)
		}
		return
	}
	if r.held.number > 0 {
		// A name with a newline in it is still padded to its column.
		joined, whole := bytes.Join([][]byte{r.held.whole, t.text}, []byte("\n")), line{}
		if len(r.held.whole) < commWidth && len(joined) > commWidth && joined[commWidth] == '-' && whole.parseAt(joined, commWidth) {
			p.line, p.place, p.eventType, p.entryType, r.held = whole, r.held.place, nil, nil, textLine{}
		}
		r.releaseHeld()
	}
	r.flush()
	r.line, r.dump = p.place, noDump
	switch l := &p.line; {
	case t.end == overlong:
		r.faultAt(*t, fmt.Sprintf("is longer than the limit of %d MiB", maxLine>>20))
	case l.perf && r.readPerfNote(l):
	// Early systrace ends with a made-up line at time 0, which is no event.
	case l.time == 0 && l.pid == model.Idle && bytes.Contains(l.body, []byte("trace_event_clock_sync: parent_ts=0")):
	default:
		r.begin(p)
	}
}

func (r *reader) releaseHeld() {
	if r.held.number > 0 {
		r.readOther(r.held)
		r.held = textLine{}
	}
}

// begin starts the event of a line, if there is room for its lane.
func (r *reader) begin(p *preparedLine) {
	l := &p.line
	if l.isTotal {
		l.time, l.cpu = r.latest, noCPU
	}
	in := r.laneOf(l.instance, l.cpu)
	if in == nil {
		r.faultAt(p.textLine, fmt.Sprintf("is over the limit of %d instances, or of %d CPUs in all", maxInstances, maxLanes))
		return
	}
	if r.events == 0 {
		r.timing, r.isPerf, r.gaps.pending = l.timing, l.perf, false
	}
	r.begun, r.current, r.lastEvent = true, in, p.place
	if r.timing == untimed || l.timing == untimed {
		l.time, l.timing = in.estimate, untimed
	}
	if r.gaps.pending {
		r.gaps.settle(r.latest, l.time)
	}
	renamed := false
	if l.pid == model.NoPID {
		l.pid = in.running
	} else {
		renamed = r.names.sawLine(l)
	}
	if l.perf {
		r.beginPerf(in, p, renamed)
	} else {
		r.beginFtrace(in, p)
	}
}

func (r *reader) beginFtrace(in *lane, p *preparedLine) {
	l, comment := &p.line, false
	if p.eventType == nil {
		body := cursor(l.body)
		body.spaces()
		if comment = l.graph && body.take("/*"); comment {
			body.spaces()
			body = withoutCommentEnd(body)
		} else if l.graph {
			found, _ := parseCall(l.body)
			r.addCall(p, in, found, false)
			return
		}
		p.eventType, p.text = r.types.Classify(body, comment)
		p.payload = nil
	}
	// trace-cmd draws the graph too, after the event's name.
	if p.eventType.Role == textevent.GraphCall && bytes.Contains(p.text, []byte("|")) && l.readGraphBody(p.text) {
		if found, isCall := parseCall(l.body); isCall {
			r.addCall(p, in, found, p.eventType.HasCaller())
			return
		}
	}
	inComment := comment && !bytes.HasSuffix(l.body, []byte("*/"))
	if p.end == unended && (inComment || !comment && r.types.LooksCut(p.eventType, p.text)) {
		r.faultAt(p.textLine, "is cut short")
		return
	}
	r.open.start(in, p)
	r.open.inComment, r.open.closed = inComment, comment && !inComment
}

func withoutCommentEnd(text []byte) []byte {
	return bytes.TrimRight(bytes.TrimSuffix(text, []byte("*/")), " \n")
}

// readOther reads a line that starts no event.
func (r *reader) readOther(t textLine) {
	switch r.line = t.place; {
	case len(t.text) == 0:
		r.open.blanks++
	case r.readDump(t.text), r.readLoss(t.text), r.readGraphFrame(t.text):
	case r.open.extend(t):
	case r.readFraming(t.text):
		r.flush()
	default:
		r.readStray(t)
	}
}

// flush stores the open event.
func (r *reader) flush() {
	e := &r.open
	if e.lane == nil {
		return
	}
	payload := e.payload
	if len(payload) == 0 {
		if e.perf {
			sample := textevent.PerfSample{Period: e.period, Process: e.tgid, IsTotal: e.isTotal, Text: e.text, Chain: e.chain}
			r.payload = e.eventType.AppendPerfPayload(r.payload[:0], sample)
		} else {
			r.payload = e.eventType.AppendPayload(r.payload[:0], e.flags, e.text)
		}
		payload = r.payload
	}
	r.addEvent(e.lane, e.eventType, record{time: e.time, pid: e.pid, payload: payload, offset: e.place.offset})
	if pid, name, found := e.eventType.SavedName(payload); found {
		r.names.sawWhole(pid, name)
	}
	if e.eventType.Misfits(payload) && isGarbled(e.text) {
		r.gaps.suspect(model.GapDamage)
		r.fault(e.lane, func() error { return fmt.Errorf("%v is corrupt: %q", e.place, excerpt(e.text)) })
	}
	e.lane = nil
}

package ftracetext

import (
	"bytes"
	"fmt"

	"github.com/tracefin/tracefin/internal/tempfile"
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

	// open is the latest event, which further lines may continue.
	open openEvent
	// held is a short line that may be the start of a task's name.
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
	// promised is the number of events that the header counts.
	promised int64

	// begun is set from a header or an event on: what comes before is no damage.
	begun bool
	// current is the latest event's lane, and lastEvent its line.
	current   *lane
	lastEvent place
	faults    int
	// unplaced holds the faults that no block reports.
	unplaced  []error
	toldOfEnd bool
}

func newReader(machine Machine, inMemory int) *reader {
	return &reader{
		types: textevent.NewTable(machine.Types), names: newNameTable(machine.Names), spool: &spool{Spool: tempfile.Spool{InMemory: inMemory}},
		buffers: []*buffer{{name: topName, lanes: map[int]*lane{}}}, instances: map[string]*buffer{}, stacks: map[stackKey][]frame{},
	}
}

func (r *reader) readLine(t textLine) {
	if t.fresh {
		r.releaseHeld()
		r.flush()
		r.begun = false
	}
	if t.holed {
		r.readHoled(t)
		return
	}
	var l line
	if !l.parse(t.text) {
		r.releaseHeld()
		if t.end == ended && len(t.stamp) == 0 && len(t.text) > 0 && len(t.whole) < commWidth {
			r.held = t.clone()
		} else {
			r.readOther(t)
		}
		return
	}
	if r.held.number > 0 {
		// A name with a newline in it is still padded to its column.
		joined, whole := bytes.Join([][]byte{r.held.whole, t.text}, []byte("\n")), line{}
		if len(joined) > commWidth && joined[commWidth] == '-' && whole.parseAt(joined, commWidth) {
			l, r.held = whole, textLine{}
		}
		r.releaseHeld()
	}
	r.flush()
	if t.end == overlong {
		r.faultAt(t, fmt.Sprintf("is longer than the limit of %d MiB", maxLine>>20))
	} else {
		r.begin(&l, t)
	}
}

func (r *reader) releaseHeld() {
	if r.held.number > 0 {
		r.readOther(r.held)
		r.held = textLine{}
	}
}

// begin starts the event of a line, if there is room for its lane.
func (r *reader) begin(l *line, t textLine) {
	in := r.laneOf(l.instance, l.cpu)
	if in == nil {
		r.faultAt(t, fmt.Sprintf("is over the limit of %d instances, or of %d CPUs in all", maxInstances, maxLanes))
		return
	}
	r.begun, r.current, r.lastEvent = true, in, t.place
	if r.events == 0 {
		r.timing = l.timing
	}
	if r.timing == untimed || l.timing == untimed {
		l.time, l.timing = in.estimate, untimed
	}
	if l.pid == model.NoPID {
		l.pid = in.running
	} else {
		r.names.sawCut(l.pid, l.comm)
	}
	body := cursor(l.body)
	body.spaces()
	comment := l.graph && body.take("/*")
	if comment {
		body.spaces()
		body = withoutCommentEnd(body)
	}
	if l.graph && !comment {
		found, _ := parseCall(l.body)
		r.addCall(l, in, found)
		return
	}
	eventType, text := r.types.Classify(body, comment)
	// trace-cmd draws the graph too, after the event's name.
	if eventType.Role == textevent.GraphCall && bytes.Contains(text, []byte("|")) && l.readGraphBody(text) {
		if found, isCall := parseCall(l.body); isCall {
			r.addCall(l, in, found)
			return
		}
	}
	inComment := comment && !bytes.HasSuffix(l.body, []byte("*/"))
	if t.end == unended && (inComment || !comment && r.types.LooksCut(eventType, text)) {
		r.faultAt(t, "is cut short")
		return
	}
	r.open.start(in, l, eventType, text, t)
	r.open.inComment, r.open.closed = inComment, comment && !inComment
}

func withoutCommentEnd(text []byte) []byte {
	return bytes.TrimRight(bytes.TrimSuffix(text, []byte("*/")), " \n")
}

// readOther reads a line that starts no event.
func (r *reader) readOther(t textLine) {
	switch {
	case len(t.text) == 0:
		r.open.blanks++
	case r.readLoss(t.text), r.readGraphFrame(t.text):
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
	r.payload = e.eventType.AppendPayload(r.payload[:0], e.flags, e.text)
	if pid, name, found := e.eventType.SavedName(r.payload); found {
		r.names.sawWhole(pid, name)
	}
	r.add(e.lane, record{time: e.time, pid: e.pid, index: e.eventType.Index, payload: r.payload})
	if e.eventType.Misfits(r.payload) && isGarbled(e.text) {
		r.fault(e.lane, func() error { return fmt.Errorf("%v is corrupt: %q", e.place, excerpt(e.text)) })
	}
	e.lane = nil
}

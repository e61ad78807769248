package chromejson

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"strconv"

	"github.com/tracefin/tracefin/loader/internal/trackevent"
	"github.com/tracefin/tracefin/model"
)

// record is the values of one event, as they are written.
type record struct {
	phase, name, category, time, duration, pid, tid, args []byte
	id, scopedID, idScope, scope, bindID, flowIn, flowOut []byte
}

func (r *record) set(key, value []byte) {
	switch string(key) {
	case "ph":
		r.phase = value
	case "name":
		r.name = value
	case "cat":
		r.category = value
	case "ts":
		r.time = value
	case "dur":
		r.duration = value
	case "pid":
		r.pid = value
	case "tid":
		r.tid = value
	case "args":
		r.args = value
	case "id":
		r.id = value
	case "id2":
		r.scopedID = value
	case "scope":
		r.idScope = value
	case "s":
		r.scope = value
	case "bind_id":
		r.bindID = value
	case "flow_in":
		r.flowIn = value
	case "flow_out":
		r.flowOut = value
	}
}

// read takes the object at a position, and returns as [eachMember] does.
func (r *record) read(data []byte, at int) int {
	*r = record{}
	return eachMember(data, at, 0, r.set)
}

// maxSeries bounds the counters of one event, each of which repeats its name.
const maxSeries = 256

// add adds the event that starts at an offset of the file.
func (b *batch) add(r *record, offset int64) {
	phase := textOf(r.phase)
	if len(phase) == 0 {
		return
	}
	b.records++
	pid, tid := trackevent.Clip(textOf(r.pid)), trackevent.Clip(textOf(r.tid))
	if len(pid) == 0 {
		pid = []byte("0")
	}
	if len(tid) == 0 {
		tid = pid
	}
	e := &b.event
	*e = trackevent.Event{
		Phase: phase[0], Name: textOf(r.name), Category: textOf(r.category),
		Track: e.Track[:0], Args: e.Args[:0], Flows: e.Flows[:0], EndingFlows: e.EndingFlows[:0],
	}
	if e.Phase == 'M' {
		b.addMetadata(r, pid, tid)
		return
	}
	var timed, isAsync bool
	if e.Time, timed = nanoseconds(r.time); !timed {
		b.untimed++
		return
	}
	b.lastTime = e.Time
	if e.Args = appendCompact(e.Args, r.args); !isObject(e.Args) || len(e.Args) == len("{}") {
		e.Args = e.Args[:0]
	}
	e.Type, isAsync = trackevent.TypeOfPhase(e.Phase)
	addFlows(e, r)
	switch scope := textOf(r.scope); {
	case isAsync:
		e.PID = b.setAsyncTrack(e, r, pid)
	case e.Type == trackevent.Counter:
		b.addCounters(e, r, pid, offset)
		return
	case e.Type == trackevent.Instant && string(scope) == "g":
		e.PID, e.Track = b.use(nil, nil), append(e.Track, trackevent.GlobalTrack...)
	case e.Type == trackevent.Instant && string(scope) == "p":
		e.PID, e.Track = b.use(pid, nil), trackevent.AppendProcessTrack(e.Track, pid)
	default:
		if e.PID = b.use(pid, tid); isOnDevice(e.Category) {
			b.owners.all[e.PID].onDevice = true
		}
	}
	if e.Type == trackevent.Complete {
		// Without a duration it is no slice: as a beginning, it would take the end of its parent.
		if duration, ended := nanoseconds(r.duration); ended && duration >= 0 {
			e.Number = model.IntValue(int64(duration))
		} else {
			e.Type = trackevent.Other
		}
	}
	e.AddTo(&b.rows, offset)
}

// isOnDevice knows the categories for which PyTorch writes a GPU as pid and its stream as tid.
func isOnDevice(category []byte) bool {
	switch string(category) {
	case "kernel", "Kernel", "gpu_memcpy", "gpu_memset", "gpu_user_annotation", "cuda_sync":
		return true
	}
	return false
}

// use returns the position of an owner that has an event.
func (b *batch) use(pid, tid []byte) model.PID {
	position := b.owners.find(pid, tid)
	b.owners.all[position].used = true
	return position
}

func (b *batch) addMetadata(r *record, pid, tid []byte) {
	// uftrace puts the pid before a name.
	name := bytes.TrimPrefix(trackevent.Clip(textOf(member(r.args, "name"))), fmt.Appendf(nil, "[%s] ", pid))
	switch string(b.event.Name) {
	case "thread_name":
		position := b.owners.find(pid, tid)
		b.owners.all[position].name = string(name)
	case "process_name":
		position := b.owners.find(pid, nil)
		b.owners.all[position].name = string(name)
	}
}

// idOf also reports whether the event says that its id is its process's, or is everyone's.
func idOf(r *record) (id []byte, isLocal, isGlobal bool) {
	if local := member(r.scopedID, "local"); local != nil {
		return textOf(local), true, false
	}
	if global := member(r.scopedID, "global"); global != nil {
		return textOf(global), false, true
	}
	return textOf(r.id), false, false
}

func (b *batch) setAsyncTrack(e *trackevent.Event, r *record, pid []byte) (owner model.PID) {
	id, isLocal, isGlobal := idOf(r)
	async := trackevent.AsyncID{Scope: textOf(r.idScope), ID: id}
	if isLocal || !isGlobal && trackevent.IsProcessLocal(e.Phase) {
		async.Process = pid
	}
	if e.Track = async.AppendTrack(e.Track, e); isGlobal {
		pid = nil
	}
	return b.use(pid, nil)
}

func (b *batch) addCounters(e *trackevent.Event, r *record, pid []byte, offset int64) {
	name := trackevent.Clip(e.Name)
	if id, _, _ := idOf(r); len(id) > 0 {
		name = bytes.Join([][]byte{name, trackevent.Clip(id)}, []byte(" #"))
	}
	series := 0
	if e.PID, e.Args, e.Category = b.use(pid, nil), e.Args[:0], nil; isObject(r.args) {
		eachMember(r.args, 0, 0, func(key, value []byte) {
			if e.Number = numberOf(value); e.Number.Kind() != model.KindNone && series < maxSeries {
				b.name, series = append(append(append(b.name[:0], name...), ' '), key...), series+1
				e.Name, e.Track = b.name, trackevent.AppendCounterTrack(e.Track[:0], b.name, pid)
				e.AddTo(&b.rows, offset)
			}
		})
	}
	if series == 0 {
		e.Type, e.Args, e.Track = trackevent.Other, appendCompact(e.Args, r.args), trackevent.AppendProcessTrack(e.Track, pid)
		e.AddTo(&b.rows, offset)
	}
}

func addFlows(e *trackevent.Event, r *record) {
	switch {
	case e.Type == trackevent.FlowStart || e.Type == trackevent.FlowStep:
		id, _, _ := idOf(r)
		e.Flows = appendFlow(e.Flows, id)
	case e.Type == trackevent.FlowEnd:
		id, _, _ := idOf(r)
		e.EndingFlows = appendFlow(e.EndingFlows, id)
	case string(r.flowOut) == "true":
		e.Flows = appendFlow(e.Flows, textOf(r.bindID))
	case string(r.flowIn) == "true":
		e.EndingFlows = appendFlow(e.EndingFlows, textOf(r.bindID))
	}
}

// appendFlow appends an id, or a hash of one that is no number.
func appendFlow(dst, id []byte) []byte {
	number, err := strconv.ParseUint(string(id), 0, 64)
	if err != nil {
		hash := fnv.New64a()
		hash.Write(id)
		number = hash.Sum64()
	}
	return binary.LittleEndian.AppendUint64(dst, number)
}

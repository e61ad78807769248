package stream

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// record is one row of a test's source.
type record struct {
	time     model.Time
	kind     TypeIndex
	pid      model.PID
	next     model.PID
	lost     uint64
	id, name string
}

const (
	tick TypeIndex = iota
	rare
	switched
)

// idDecoder reads a payload that is a record's id in decimal.
type idDecoder struct{}

func (idDecoder) Fields() []model.Field { return []model.Field{{Name: "id", Type: "int"}} }

func (idDecoder) Value(payload []byte, _ int) model.Value {
	id, _ := strconv.Atoi(string(payload))
	return model.IntValue(int64(id))
}
func (idDecoder) AppendText(dst, payload []byte) []byte { return append(dst, payload...) }
func (idDecoder) AppendFlags(dst, _ []byte) []byte      { return dst }

type memorySource struct {
	blocks  [][]record
	decodes atomic.Int64
	// unborn counts the last blocks, which the source does not own up to yet.
	unborn atomic.Int64
	// onDecode, if set, runs after each decode and gives its error.
	onDecode func(block int) error
}

func (s *memorySource) Blocks() int { return len(s.blocks) - int(s.unborn.Load()) }

func (s *memorySource) Decode(block int, into *Block) error {
	s.decodes.Add(1)
	for _, r := range s.blocks[block] {
		if r.kind == LossType {
			into.AddLoss(r.time, r.lost)
			continue
		}
		into.Add(r.time, r.kind, r.pid, len(into.Data), len(r.id))
		into.Data = append(into.Data, r.id...)
		if r.kind == switched {
			into.SwitchTo(r.next)
		}
		if r.name != "" {
			into.Name(r.time, r.pid, []byte(r.name))
		}
	}
	if s.onDecode != nil {
		return s.onDecode(block)
	}
	return nil
}

func streamOf(name string, sources ...*memorySource) *Stream {
	s := &Stream{Name: name, File: "test.dat", Tasks: NewTasks(nil)}
	for _, event := range []string{"tick", "rare", "switch"} {
		s.Types = append(s.Types, &model.EventType{System: "test", Name: event, Decoder: idDecoder{}})
	}
	for i, source := range sources {
		s.CPUs = append(s.CPUs, CPU{Number: 2 * i, Source: source})
	}
	return s
}

func viewOf(sources ...*memorySource) *View {
	return NewView([]*Stream{streamOf("top", sources...)}, Options{})
}

// steadySource has a tick of task 1 every step, from time 0.
func steadySource(blocks, rows int, step model.Time) *memorySource {
	source := &memorySource{blocks: make([][]record, blocks)}
	for i := range blocks * rows {
		source.blocks[i/rows] = append(source.blocks[i/rows], record{time: model.Time(i) * step, pid: 1, id: strconv.Itoa(i)})
	}
	return source
}

func indexed(t *testing.T, v *View) *View {
	t.Helper()
	require.NoError(t, v.Index(t.Context()))
	return v
}

// fact is a record with all that a brute-force model needs to know of it.
type fact struct {
	record
	stream    *Stream
	lane, cpu int
	offset    model.Time
	// key orders the rows, and blockKey places them on a lane. Both are in the stream's time.
	key, blockKey model.Time
}

func (f fact) shownTime() model.Time { return f.time.Add(f.offset) }

func (f fact) line() string {
	text := f.id
	if f.kind == LossType {
		loss := model.Loss(0, 0, f.lost)
		text = loss.Text()
	}
	return fmt.Sprint(f.stream.Name, " ", f.cpu, " ", f.shownTime(), " ", f.pid, " ", text)
}

func appendLine(dst []byte, row *Row) []byte {
	return fmt.Appendln(dst, row.Stream.Name, row.CPU, row.Time, row.PID, row.Text())
}

func linesOfFacts(facts []fact) []string {
	lines := []string{}
	for _, f := range facts {
		lines = append(lines, f.line())
	}
	return lines
}

func linesOfRows(rows []Row) []string {
	lines := []string{}
	for i := range rows {
		lines = append(lines, strings.TrimSuffix(string(appendLine(nil, &rows[i])), "\n"))
	}
	return lines
}

func written(t *testing.T, v *View) []string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, v.Write(t.Context(), &out, appendLine, nil))
	lines := strings.Split(out.String(), "\n")
	return lines[:len(lines)-1]
}

func where(facts []fact, keep func(fact) bool) []fact {
	return slices.DeleteFunc(slices.Clone(facts), func(f fact) bool { return !keep(f) })
}

// clockFaults says how badly a random trace's clock behaves.
type clockFaults int

const (
	steadyClock clockFaults = iota
	backWithinBlocks
	wildClock
)

// world is a random trace, as an unindexed view and as facts in merged order.
type world struct {
	*rand.Rand
	view    *View
	sources []*memorySource
	facts   []fact
	faults  clockFaults
	nextID  int
}

func eachWorld(t *testing.T, seeds int, faults clockFaults, check func(t *testing.T, w *world)) {
	t.Helper()
	for seed := range uint64(seeds) {
		if !t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { check(t, newWorld(seed, faults)) }) {
			return
		}
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func newWorld(seed uint64, faults clockFaults) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, uint64(faults))), view: NewView(nil, Options{}), faults: faults}
	start, pace := pick[model.Time](w.Rand, 0, -5000, -1<<50, 1<<61), pick[int64](w.Rand, 2, 50, 1<<20)
	for i := range 1 + w.IntN(3) {
		sources, switches := make([]*memorySource, w.IntN(4)), w.IntN(4) > 0
		for cpu := range sources {
			sources[cpu] = w.newSource(start, pace, switches)
		}
		s, offset := streamOf(fmt.Sprint("s", i), sources...), pick[model.Time](w.Rand, 0, 0, 7, -1000)
		if faults == wildClock && w.IntN(4) == 0 {
			offset = pick(w.Rand, MaxShift, -MaxShift)
		}
		w.view = w.view.Merge(w.view.With([]*Stream{s}).Only(s).Shift(offset))
		for cpu, source := range sources {
			w.addFacts(fact{stream: s, lane: len(w.sources), cpu: s.CPUs[cpu].Number, offset: offset}, source)
		}
	}
	slices.SortStableFunc(w.facts, func(a, b fact) int { return cmp.Compare(a.key+a.offset, b.key+b.offset) })
	return w
}

func (w *world) newSource(now model.Time, pace int64, switches bool) *memorySource {
	source, running := &memorySource{blocks: make([][]record, w.IntN(20))}, model.PID(w.IntN(5))
	for block := range source.blocks {
		for row := range pick(w.Rand, 0, 0, 1, 1, 2, 3, 5, 9, 20, w.IntN(2)*w.IntN(300)) {
			if now += model.Time(w.Int64N(pace)); w.IntN(60) == 0 {
				now += model.Time(300 * pace)
			}
			w.nextID++
			r := record{time: now, pid: running, id: strconv.Itoa(w.nextID)}
			switch chance := w.IntN(50); {
			case chance == 0:
				r = record{time: now, kind: LossType, pid: model.NoPID, lost: w.Uint64N(3)}
			case chance == 1:
				r.kind = rare
			case chance == 2:
				running = model.PID(w.IntN(5)) // The switch goes unrecorded.
			case chance < 14 && switches:
				running = model.PID(w.IntN(5))
				r.kind, r.next = switched, running
			}
			if w.IntN(15) == 0 && (w.faults == wildClock || w.faults == backWithinBlocks && row > 0) {
				r.time -= model.Time(w.Int64N(40 * pace))
			}
			if w.faults == wildClock && w.IntN(600) == 0 {
				r.time = pick(w.Rand, model.MinTime+1, model.MaxTime-1)
			}
			source.blocks[block] = append(source.blocks[block], r)
		}
	}
	return source
}

func (w *world) addFacts(f fact, source *memorySource) {
	f.key = minKey
	for _, records := range source.blocks {
		f.blockKey = minKey
		for _, r := range records {
			f.record = r
			f.key, f.blockKey = max(f.key, min(r.time, maxKey)), max(f.blockKey, min(r.time, maxKey))
			w.facts = append(w.facts, f)
		}
	}
	w.sources = append(w.sources, source)
}

func (w *world) lane(lane int) []fact {
	return where(w.facts, func(f fact) bool { return f.lane == lane })
}

// someTime returns a time in the view at or beside a row.
func (w *world) someTime() model.Time {
	if len(w.facts) == 0 {
		return 0
	}
	f := pick(w.Rand, w.facts...)
	return f.key + f.offset + pick[model.Time](w.Rand, 0, 0, -1, 1, 30, -4000)
}

func (w *world) someSpan() model.Span {
	a, b := w.someTime(), w.someTime()
	return model.Span{First: min(a, b), Last: max(a, b)}
}

// stretch is a time between two rows of a lane, in the stream's time.
type stretch struct {
	start, end model.Time
	pid        model.PID
	lost       bool
}

// stretches returns what is known of the times between a lane's rows.
func (w *world) stretches(lane int) (all []stretch) {
	rows := w.lane(lane)
	if len(rows) == 0 {
		return nil
	}
	recorded, switches := model.NoTime(), false
	for _, f := range w.facts {
		if f.stream == rows[0].stream {
			recorded, switches = recorded.Union(model.Span{First: f.blockKey, Last: f.blockKey}), switches || f.kind == switched
		}
	}
	previous, source := streamStart(recorded.First, switches), w.sources[lane]
	ran := func(pid model.PID, start, end model.Time) { all = append(all, stretch{start, end, pid, false}) }
	for block := range source.blocks {
		var b Block
		b.complete(source.Decode(block, &b))
		before := previous
		previous = b.stretches(before, model.MaxTime, ran)
		if b.lead == 0 {
			continue
		}
		// The rows that open a block are ranked as one stretch.
		if opening := b.openingAt(0); !opening.trails(before) {
			all = slices.DeleteFunc(all, func(s stretch) bool { return s.start >= opening.first && s.end <= opening.last })
			ran(b.pids[0], b.keys[0], b.keys[b.lead-1])
		}
	}
	if switches {
		ran(previous.pid, previous.time, recorded.Last)
	}
	since := recorded.First
	for _, f := range rows {
		if f.kind == LossType {
			all = append(all, stretch{since, f.blockKey, model.NoPID, true})
		}
		since = f.blockKey
	}
	return all
}

package flame

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/extract"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/describe"
)

// Query says which profile to make.
type Query struct {
	Kind Kind
	// Selections must all pick a sample, a wait or a call. Waits and calls are cut to their
	// spans. Their events choose what the samples count, and their text must be in a frame's name.
	Selections []model.Selection
	// Filters holds a further one for some streams.
	Filters map[*stream.Stream]*model.Filter
	// Offset, if set, returns how far a stream's times are shifted from those of the selections.
	Offset func(*stream.Stream) model.Time
	// NoInline leaves out inlined functions, and NoWakers what ended each wait.
	NoInline, NoWakers bool
}

// Kinds returns those that some streams have stacks for, the likeliest to be wanted first.
func Kinds(sets []*tables.Set) (kinds []Kind) {
	for _, kind := range []Kind{CPU, Calls, Wait} {
		if slices.ContainsFunc(sets, func(set *tables.Set) bool { return has(set, kind) }) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// IsProfile reports, without reading any event, whether a stream can have samples and no switches.
func IsProfile(s *stream.Stream) bool {
	return slices.ContainsFunc(s.Types, extract.IsSample) && !slices.ContainsFunc(s.Types, func(t *model.EventType) bool { return t.Name == "sched_switch" })
}

// IsIn reports whether some streams give a profile of a kind. Waits with no stacks still have their wakers.
func (k Kind) IsIn(sets []*tables.Set) bool {
	return slices.ContainsFunc(sets, func(set *tables.Set) bool { return has(set, k) || k == Wait && set.Kinds.Has(record.Switch) })
}

func has(set *tables.Set, kind Kind) bool {
	switch kind {
	case CPU:
		return set.Tables[tables.Samples].Len() > 0
	case Wait:
		return hasMarks(set, tables.SwitchStacks, tables.OffCPUStacks, tables.OffCPUTotals)
	default:
		return set.Kinds&record.Of(record.FuncEnter, record.FuncExit) != 0
	}
}

// Advice says how to record what a kind of profile needs.
func (k Kind) Advice() string {
	switch k {
	case CPU:
		return "record samples with 'perf record -g'"
	case Wait:
		return "record sched_switch and sched_waking with their stacks, as with 'perf record -a -g -e sched:sched_switch -e sched:sched_waking'"
	default:
		return "record with the tracer function_graph, or with LTTng's liblttng-ust-cyg-profile"
	}
}

// SelectionError is a part of a selection that means nothing for a kind of profile.
type SelectionError struct{ error }

// hit is a sample, or a part of a wait or of a call's own time.
type hit struct {
	Occurrence
	node   int32
	weight Weight
	// timeless is set for a sum over the whole recording.
	timeless bool
}

// builder reads the hits of one query, any number of times.
type builder struct {
	*Profile
	query Query
	sets  []*tables.Set

	// mu guards the rest, and the profile's maps, once the profile is built.
	mu      sync.Mutex
	readers map[*tables.Set]*stackReader
	roots   map[string]int32
	waits   map[waitKey]int32
	// mentions holds by node a bit for each selection whose text is in its stack.
	mentions []uint64
}

func newBuilder(q Query) *builder {
	return &builder{
		Profile: &Profile{Kind: q.Kind, Unit: Nanoseconds, trie: newTrie()}, query: q,
		readers: map[*tables.Set]*stackReader{}, roots: map[string]int32{}, waits: map[waitKey]int32{},
	}
}

// Build returns the profile of some streams' tables.
func Build(ctx context.Context, sets []*tables.Set, q Query) (*Profile, error) {
	b := newBuilder(q)
	p := b.Profile
	if err := b.checkSelections(); err != nil {
		return nil, err
	}
	b.choose(sets)
	if q.Kind == CPU {
		if err := b.chooseEvent(ctx); err != nil {
			return nil, err
		}
	}
	overflows := false
	err := b.read(ctx, func(h *hit) {
		// A comparison adds up two totals.
		overflows = overflows || h.weight.Value > math.MaxInt64/2-p.Total.Value
		p.nodes[h.node].self.add(h.weight)
		p.Total.add(h.weight)
	})
	if err != nil {
		return nil, err
	} else if overflows {
		return nil, errors.New("the weights add up to more than can be counted")
	}
	p.source = b
	b.noteLacks()
	return p, nil
}

// choose keeps the streams that are selected and have something to give. Two instances
// that hold the same switches or calls would count them twice.
func (b *builder) choose(sets []*tables.Set) {
	selected := slices.DeleteFunc(slices.Clone(sets), func(set *tables.Set) bool {
		return slices.ContainsFunc(b.query.Selections, func(s model.Selection) bool {
			return len(s.Streams) > 0 && !slices.Contains(s.Streams, set.Stream.Name)
		})
	})
	useful := func(set *tables.Set) bool { return has(set, b.Kind) }
	if b.Kind == Wait && !slices.ContainsFunc(selected, useful) {
		useful = func(set *tables.Set) bool { return set.Kinds.Has(record.Switch) }
	}
	for _, set := range selected {
		switch {
		case !useful(set):
		case b.Kind != CPU && len(b.sets) > 0 && set.Stream.Unit != b.sets[0].Stream.Unit:
			b.note("Stream %s is left out, as its clock has another unit.", set.Stream.Name)
		case b.Kind == Wait && slices.ContainsFunc(b.sets, func(other *tables.Set) bool { return other.Stream.Tasks == set.Stream.Tasks }):
			b.note("Stream %s is left out, as another has the same tasks' waits.", set.Stream.Name)
		default:
			b.sets = append(b.sets, set)
		}
	}
	if b.Kind != CPU && len(b.sets) > 0 && b.sets[0].Stream.Unit == model.Ticks {
		b.Unit = Ticks
	}
}

// note does nothing once the profile is built.
func (b *builder) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); b.source == nil && !slices.Contains(b.Notes, text) {
		b.Notes = append(b.Notes, text)
	}
}

func (b *builder) noteLacks() {
	b.noteCut()
	var gaps int64
	for _, set := range b.sets {
		for _, series := range set.Tables[tables.Gaps].All() {
			for row := range series.Over(b.scopeOf(set).times) {
				if tables.GapOf(row).Reason != model.GapFiltered {
					gaps++
				}
			}
		}
	}
	if gaps > 0 {
		b.Notes = append(b.Notes, fmt.Sprintf("The trace has %s here, and what fell in a gap is not counted.", describe.Count(gaps, "gap")))
	}
	for set := range b.readers {
		if symbols := set.Stream.Symbols; symbols != nil {
			b.Missing = append(b.Missing, symbols.Missing()...)
		}
	}
	slices.Sort(b.Missing)
	b.Missing = slices.Compact(b.Missing)
}

func (b *builder) readerOf(set *tables.Set) *stackReader {
	if b.readers[set] == nil {
		b.readers[set] = newStackReader(set, &b.trie, !b.query.NoInline)
	}
	return b.readers[set]
}

// root returns the node of a task's name.
func (b *builder) root(comm string) int32 {
	node, known := b.roots[comm]
	if !known {
		node = b.child(0, b.taskFrame(comm))
		b.roots[comm] = node
	}
	return node
}

func (b *builder) taskFrame(comm string) int32 {
	return b.frameID(Frame{Function: Function{Name: cmp.Or(comm, unknown), Class: Task}})
}

// read passes on the hits, whose times are the selections'. A later call adds nothing to the trie.
func (b *builder) read(ctx context.Context, each func(*hit)) error {
	for _, set := range b.sets {
		s := b.scopeOf(set)
		s.stop, s.stacks = ctx.Err, b.readerOf(set)
		s.each = func(h *hit) {
			if b.mentionsTexts(h.node) {
				h.Stream, h.From, h.To = set.Stream, h.From.Add(s.offset), h.To.Add(s.offset)
				each(h)
			}
		}
		switch {
		case s.times.Empty():
		case b.Kind == CPU:
			s.readSamples()
		case b.Kind == Wait:
			s.readWaits()
		default:
			s.readCalls()
		}
		if err := cmp.Or(ctx.Err(), set.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) mentionsTexts(node int32) bool {
	var wanted uint64
	for i := range b.query.Selections {
		if b.query.Selections[i].Text != "" {
			wanted |= 1 << (i % 64)
		}
	}
	for at := len(b.mentions); wanted != 0 && at <= int(node); at++ {
		var bits uint64
		for i, s := range b.query.Selections {
			if at > 0 && strings.Contains(b.frames[b.nodes[at].frame].Name, s.Text) {
				bits |= 1 << (i % 64)
			}
		}
		if at > 0 {
			bits |= b.mentions[b.nodes[at].parent]
		}
		b.mentions = append(b.mentions, bits)
	}
	return wanted == 0 || b.mentions[node]&wanted == wanted
}

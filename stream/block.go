package stream

import (
	"slices"

	"github.com/tracefin/tracefin/model"
)

// Keys stay within these bounds, whatever times a damaged file holds, so that
// sums of keys, offsets and distances fit in a Time. Counted in nanoseconds
// since 1970 they end in the year 2079.
const (
	minKey model.Time = -1 << 59
	maxKey model.Time = 3 << 60
)

// Block is a run of one CPU's events, held as columns that are free of
// pointers and so cost the garbage collector nothing. A [Source] fills it.
type Block struct {
	// Data holds the payloads. A source appends to it or replaces it, and then
	// the block owns it.
	Data []byte

	times []model.Time
	// keys are the times that order the rows. They differ from times where the
	// clock stepped backwards: such a row keeps its recorded place.
	keys  []model.Time
	types []TypeIndex
	pids  []model.PID
	// successors holds the task that has the CPU after each row.
	successors []model.PID
	// unsettled holds the successors as the source gave them. Empty means the same.
	unsettled []model.PID
	// settled holds the task that has the CPU up to each row. Empty means the row's own.
	settled  []model.PID
	payloads []Extent
	// hidden marks the rows that a selection leaves out. Empty means none.
	hidden []bool
	// origins holds each row's position before the hidden ones were dropped.
	// Empty means that none were.
	origins []int32

	// holes holds, for each call of AddHole, the number of rows before it.
	holes  []int
	breaks []rowBreak
	// outline is complete once the block has been read.
	outline outline

	// number is the block's in its lane.
	number int
	// lead counts the first rows if they may trail a switch in the block before.
	lead int
	// mismatches counts the rows whose task is not the one that the row before left running.
	switches, mismatches int
	// steps is set if any key differs from its time.
	steps bool
	// changed is set if the block is not as it was when it was indexed.
	changed bool
	names   *nameLog
}

// Extent locates a payload in Block.Data. A loss has no payload, and keeps the
// two halves of its count here.
type Extent struct {
	Offset, Size uint32
}

// Add appends an event whose payload is Data[offset:offset+size].
func (b *Block) Add(t model.Time, eventType TypeIndex, pid model.PID, offset, size int) {
	b.times = append(b.times, t)
	b.types = append(b.types, eventType)
	b.pids = append(b.pids, pid)
	b.successors = append(b.successors, pid)
	b.payloads = append(b.payloads, Extent{uint32(offset), uint32(size)})
}

// NewRows is the columns of some events that a source has still to fill, all of them.
type NewRows struct {
	Times []model.Time
	Types []TypeIndex
	// Successors holds the task that has the CPU after each event: its own, but for a switch.
	PIDs, Successors []model.PID
	Payloads         []Extent
}

// Extend is [Block.Add] for n events at once, which is several times quicker. The
// columns are valid until more is added. See also [Block.CountSwitches].
func (b *Block) Extend(n int) NewRows {
	return NewRows{extend(&b.times, n), extend(&b.types, n), extend(&b.pids, n), extend(&b.successors, n), extend(&b.payloads, n)}
}

func extend[Cell any](column *[]Cell, n int) []Cell {
	length := len(*column)
	*column = slices.Grow(*column, n)[:length+n]
	return (*column)[length:]
}

// CountSwitches notes that n of the events that [Block.Extend] added are switches.
func (b *Block) CountSwitches(n int) { b.switches += n }

// AddLoss notes that events were dropped just before t. A count of 0 means
// that the trace does not tell how many.
func (b *Block) AddLoss(t model.Time, count uint64) {
	b.breaks = append(b.breaks, rowBreak{b.Len(), model.GapLost, true})
	b.Add(t, LossType, model.NoPID, 0, 0)
	b.payloads[b.Len()-1] = Extent{uint32(count >> 32), uint32(count)}
}

// AddHole notes that something unreadable lies after the rows added so far, and
// before any that follow. It places the error that [Source.Decode] returns.
func (b *Block) AddHole() { b.holes = append(b.holes, b.Len()) }

// AddGap notes that events may be missing after the rows added so far, and before
// any that follow, though the file is sound: a buffer wrapped, say.
func (b *Block) AddGap(reason model.GapReason) {
	b.breaks = append(b.breaks, rowBreak{b.Len(), reason, false})
}

// rowBreak is a gap before a row of a block.
type rowBreak struct {
	row    int
	reason model.GapReason
	// listed is set if the row is a loss that stands for the gap.
	listed bool
}

// SwitchTo notes that the event added last handed the CPU to another task.
func (b *Block) SwitchTo(next model.PID) {
	b.successors[len(b.successors)-1] = next
	b.switches++
}

// WantsNames reports whether calls to [Block.Name] have any effect.
func (b *Block) WantsNames() bool { return b.names != nil }

// Name notes that a task had a name at time t. The name ends at its first zero
// byte, if it has one. It reports false if the task was lately seen so named.
func (b *Block) Name(t model.Time, pid model.PID, name []byte) (news bool) {
	return b.names != nil && b.names.add(t, pid, name)
}

// NameChild notes that a task began at time t with its parent's name. If no other
// event names the task, its saved name stands, since it may have run a program unseen.
func (b *Block) NameChild(t model.Time, pid model.PID, name []byte) {
	if b.names != nil {
		b.names.records = append(b.names.records, commRecord{model.Span{First: t, Last: t}, pid, string(name), true})
	}
}

// Len returns the number of rows.
func (b *Block) Len() int { return len(b.times) }

// Times returns the rows' times as recorded, in the stream's own time. Like the
// other columns, it must not be changed.
func (b *Block) Times() []model.Time { return b.times }

// Keys returns the times that order the rows, which never decrease. A row whose
// key is later than its time is in a gap: the clock stepped back.
func (b *Block) Keys() []model.Time { return b.keys }

// Types returns the rows' types, with [LossType] for a loss.
func (b *Block) Types() []TypeIndex { return b.types }

// PIDs returns the task that was running at each row.
func (b *Block) PIDs() []model.PID { return b.pids }

// Payload returns the bytes of a row that is not a loss.
func (b *Block) Payload(row int) []byte {
	at := b.payloads[row]
	end := at.Offset + at.Size
	return b.Data[at.Offset:end:end]
}

func (b *Block) reset() {
	*b = Block{
		Data: b.Data[:0], times: b.times[:0], keys: b.keys[:0], types: b.types[:0], pids: b.pids[:0],
		successors: b.successors[:0], payloads: b.payloads[:0], hidden: b.hidden[:0], origins: b.origins[:0],
		unsettled: b.unsettled[:0], settled: b.settled[:0],
	}
}

// complete works out the rest of a block that a source has filled, with an error or none.
func (b *Block) complete(fault error) {
	b.makeKeys()
	b.outline.gaps = b.findGaps(fault)
	if b.Len() == 0 {
		return
	}
	b.cutAtGaps()
	b.findLead()
	if b.switches > 0 {
		b.settleSwitches()
	}
}

func (b *Block) makeKeys() {
	b.keys = slices.Grow(b.keys[:0], b.Len())[:b.Len()]
	b.outline = outline{keys: model.NoTime()}
	if b.Len() == 0 {
		return
	}
	keys, latest := b.keys[:len(b.times)], clampKey(b.times[0])
	var longest, moved model.Time
	for i, t := range b.times {
		key := max(latest, min(t, maxKey))
		keys[i], latest, longest, moved = key, key, max(longest, key-latest), moved|(key^t)
	}
	b.outline = outline{keys: b.keySpan(), earliest: keys[0], longestPause: longest}
	if b.steps = moved != 0; b.steps {
		b.outline.earliest = clampKey(slices.Min(b.times))
	}
}

func clampKey(t model.Time) model.Time { return min(max(t, minKey), maxKey) }

// raiseKeys puts every row at or after the last key of the block before.
func (b *Block) raiseKeys(floor model.Time) {
	for i := 0; i < len(b.keys) && b.keys[i] < floor; i++ {
		b.keys[i] = floor
	}
}

// keySpan returns the first and last key.
func (b *Block) keySpan() model.Span {
	if b.Len() == 0 {
		return model.NoTime()
	}
	return model.Span{First: b.keys[0], Last: b.keys[b.Len()-1]}
}

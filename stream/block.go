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
	payloads  []extent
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
	number    int
	hasSwitch bool
	// steps is set if any key differs from its time.
	steps bool
	// changed is set if the block is not as it was when it was indexed.
	changed bool
	names   *nameLog
}

// extent locates a payload in Block.Data. A loss has no payload, and keeps the
// two halves of its count here.
type extent struct {
	offset, size uint32
}

// Add appends an event whose payload is Data[offset:offset+size].
func (b *Block) Add(t model.Time, eventType TypeIndex, pid model.PID, offset, size int) {
	b.times = append(b.times, t)
	b.types = append(b.types, eventType)
	b.pids = append(b.pids, pid)
	b.successors = append(b.successors, pid)
	b.payloads = append(b.payloads, extent{uint32(offset), uint32(size)})
}

// AddLoss notes that events were dropped just before t. A count of 0 means
// that the trace does not tell how many.
func (b *Block) AddLoss(t model.Time, count uint64) {
	b.AddGap(model.GapLost)
	b.Add(t, LossType, model.NoPID, 0, 0)
	b.payloads[b.Len()-1] = extent{uint32(count >> 32), uint32(count)}
}

// AddHole notes that something unreadable lies after the rows added so far, and
// before any that follow. It places the error that [Source.Decode] returns.
func (b *Block) AddHole() { b.holes = append(b.holes, b.Len()) }

// AddGap notes that events may be missing after the rows added so far, and before
// any that follow, though the file is sound: a buffer wrapped, say.
func (b *Block) AddGap(reason model.GapReason) {
	b.breaks = append(b.breaks, rowBreak{b.Len(), reason})
}

// rowBreak is a gap before a row of a block.
type rowBreak struct {
	row    int
	reason model.GapReason
}

// SwitchTo notes that the event added last handed the CPU to another task.
func (b *Block) SwitchTo(next model.PID) {
	b.successors[len(b.successors)-1] = next
	b.hasSwitch = true
}

// WantsNames reports whether calls to [Block.Name] have any effect.
func (b *Block) WantsNames() bool { return b.names != nil }

// Name notes that a task had a name at time t. The name ends at its first zero
// byte, if it has one. It reports false if the task was lately seen so named.
func (b *Block) Name(t model.Time, pid model.PID, name []byte) (news bool) {
	return b.names != nil && b.names.add(t, pid, name)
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
	end := at.offset + at.size
	return b.Data[at.offset:end:end]
}

func (b *Block) reset() {
	*b = Block{
		Data: b.Data[:0], times: b.times[:0], keys: b.keys[:0], types: b.types[:0], pids: b.pids[:0],
		successors: b.successors[:0], payloads: b.payloads[:0], hidden: b.hidden[:0], origins: b.origins[:0],
		unsettled: b.unsettled[:0],
	}
}

// complete works out the rest of a block that a source has filled.
func (b *Block) complete() {
	b.makeKeys()
	if b.hasSwitch {
		b.unsettled = append(b.unsettled, b.successors...)
		b.settleSwitches()
	}
}

// switchTargets returns the task that each row switches to, or else its own.
// Unlike a successor, it stays with the switch when other rows trail that.
func (b *Block) switchTargets() []model.PID {
	if len(b.unsettled) == 0 {
		return b.successors
	}
	return b.unsettled
}

// settleSwitches accounts for rows that trail a switch. The kernel records the
// switch before making it, so its stack, or the functions that carry it out,
// still bear the old task; the new one takes over after them.
func (b *Block) settleSwitches() {
	pids, successors := b.pids, b.successors[:len(b.pids)]
	// endOfRun skips the rows of one task that are not switches.
	endOfRun := func(row int, pid model.PID) int {
		for row < len(pids) && pids[row] == pid && successors[row] == pid {
			row++
		}
		return row
	}
	// The block's first rows may trail a switch in the block before.
	if end := endOfRun(0, pids[0]); end > 0 && end < len(pids) && pids[0] != model.NoPID {
		successors[end-1] = pids[end]
	}
	for row := 0; row+1 < len(pids); row++ {
		old, next := pids[row], successors[row]
		if pids[row+1] == next || next == model.NoPID {
			continue
		}
		if end := endOfRun(row+1, old); end > row+1 && (end == len(pids) || pids[end] == next) {
			successors[row], successors[end-1], row = old, next, end-1
		}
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

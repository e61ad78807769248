package perfetto

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/tracefin/tracefin/loader/internal/timecut"
	"github.com/tracefin/tracefin/model"
)

// maxCPUs is the most that Linux can be built for.
const maxCPUs = 1 << 13

// bytesPerWeight is how many bytes of bundles weigh as much as an event.
const bytesPerWeight = 256

// pieceWeight is a part of a block, since a piece that reaches across a cut is read twice.
const pieceWeight = timecut.BlockWeight / 5

// piece is some bundles of one CPU and sequence, with no loss between them.
type piece struct {
	span model.Span
	// order is the piece's position among all of the file's.
	order  int64
	weight int
	// bundles holds, for each, its distance from the end of the one before and its size, as varints.
	bundles []byte
	symbols *symbolTable
	// last is who has the CPU at the end, if the piece tells.
	last    occupant
	renamed occupant
	// lost and damaged say that events are missing before the piece.
	lost, damaged bool

	cpu   int32
	end   int64
	epoch int
}

type pieceKey struct {
	machine, sequence uint32
	cpu               int32
}

func (p *piece) key(t model.Time) timecut.Key { return timecut.Key{Time: t, Order: p.order} }

func (p *piece) bounds() timecut.Bounds {
	return timecut.Bounds{First: p.key(p.span.First), Last: p.key(p.span.Last), Weight: p.weight}
}

// bundleScratch is what a scanner keeps from one bundle to the next.
type bundleScratch struct {
	compact   compact
	clockTime uint64
	// markerPID is the last task whose atrace marker has told its process.
	markerPID model.PID
}

// bundleSurvey is what one bundle holds.
type bundleSurvey struct {
	cpu                  uint64
	hasCPU, lost, faulty bool
	span                 model.Span
	events               int
	last, renamed        occupant
}

func (s *scanner) scanBundle(p *packet, offset int64) error {
	b := s.survey(p)
	switch {
	case b.faulty && (!b.hasCPU || b.events == 0):
		return errors.New("its ftrace events cannot be read")
	case b.cpu >= maxCPUs:
		return fmt.Errorf("its CPU, %d, is over the limit of %d", b.cpu, maxCPUs-1)
	case b.events > maxBundleEvents:
		return s.split(p, &b)
	case b.events > 0 || b.lost:
		s.addBundle(p, &b, offset)
	}
	return nil
}

func (s *scanner) addBundle(p *packet, b *bundleSurvey, offset int64) {
	key, epoch := pieceKey{p.machine, p.sequence, int32(b.cpu)}, s.epochs[p.sequence]
	open := s.open[key]
	// A bundle that goes back in time starts a piece, so that the pieces stay short in time.
	if open == nil || open.epoch != epoch || b.lost || open.weight >= pieceWeight || b.span.First < open.span.Last {
		open = &piece{cpu: key.cpu, epoch: epoch, span: model.NoTime(), lost: b.lost}
		s.open[key], s.entries = open, append(s.entries, entry{kind: entryPiece, machine: p.machine, sequence: p.sequence, piece: open})
	}
	size, gap := len(p.data), offset-open.end
	if open.bundles = binary.AppendUvarint(binary.AppendVarint(open.bundles, gap), uint64(size)); gap > 0 && gap <= maxJoinedGap {
		size += int(gap)
	}
	open.end, open.span, open.weight = offset+int64(len(p.data)), open.span.Union(b.span), open.weight+max(b.events, size/bytesPerWeight)
	if b.last.told {
		open.last = b.last
	}
	if b.renamed.told {
		open.renamed = b.renamed
	}
}

func (s *scanner) survey(p *packet) bundleSurvey {
	b, c := bundleSurvey{span: model.NoTime()}, cursor{data: p.data}
	var e, lastSwitch event
	var clock, clockTime, bootTime uint64
	s.compact.reset()
	for c.nextEvent() {
		switch c.tag {
		case bundleEvent:
			if !e.read(p.data, c.start, c.at) {
				b.faulty = true
				continue
			}
			b.events, b.span.First, b.span.Last = b.events+1, min(b.span.First, e.time), max(b.span.Last, e.time)
			s.types.flags |= max(e.flags, 0)
			if e.number == switchEvent && (lastSwitch.number == 0 || e.time >= lastSwitch.time) {
				lastSwitch = e
			}
			if e.number >= uint32(len(s.types.dull)) || !s.types.dull[e.number] {
				s.surveyEvent(p, &b, &e)
			}
		case bundleCPU:
			b.cpu, b.hasCPU = c.value, true
		case bundleLost:
			b.lost = c.value != 0
		case bundleCompact:
			b.faulty = !s.compact.read(p.data, c.start, c.at) || b.faulty
		case bundleClock:
			clock = c.value
		case bundleClockTime:
			clockTime = c.value
		case bundleBootTime:
			bootTime = c.value
		case bundleDescriptor:
			s.add(entryEventDescriptor, p, 0, c.bytes())
		}
	}
	if clock != 0 && clockTime+1 != s.clockTime {
		s.clockTime = clockTime + 1
		s.add(entryFtraceClock, p, uint32(clock), appendVarintField(appendVarintField(nil, bundleClockTime>>3, clockTime), bundleBootTime>>3, bootTime))
	}
	if lastSwitch.number != 0 {
		var fields switchFields
		fields.read(p.data[lastSwitch.start:lastSwitch.end])
		b.last = newOccupant(lastSwitch.time, fields.nextPID, fields.nextPrio, fields.nextComm)
	}
	s.surveyCompact(p.data, &b)
	if b.faulty = b.faulty || c.bad; b.faulty {
		b.last = newOccupant(b.span.Last, model.NoPID, 0, nil)
	}
	return b
}

func (s *scanner) surveyCompact(data []byte, b *bundleSurvey) {
	k := &s.compact
	wakings, _, woken := spanOfDeltas(k.columns[wakingTimes])
	switches, last, switched := spanOfDeltas(k.columns[switchTimes])
	b.span, b.events = b.span.Union(wakings).Union(switches), b.events+woken+switched
	if woken > 0 {
		s.types.see(wakingEvent, 0)
		for _, flags := range k.columns[wakingFlags] {
			s.types.flags |= int16(flags)
		}
	}
	if switched == 0 {
		return
	}
	s.types.see(switchEvent, 0)
	s.types.rawStates = s.types.rawStates || slices.ContainsFunc(k.columns[switchStates], func(b byte) bool { return b > 0x80 })
	for _, column := range [...]int{switchStates, switchPIDs, switchPrios, switchComms} {
		b.faulty = b.faulty || countVarints(k.columns[column]) != switched
	}
	if index := lastVarint(k.columns[switchComms]); index >= uint64(len(k.comms)) {
		b.faulty = true
	} else if !b.last.told || last >= b.last.since.Time {
		b.last = newOccupant(last, model.PID(lastVarint(k.columns[switchPIDs])), int32(lastVarint(k.columns[switchPrios])), k.comms[index].in(data))
	}
}

// surveyEvent looks into the events that tell of types or of tasks.
func (s *scanner) surveyEvent(p *packet, b *bundleSurvey, e *event) {
	body := p.data[e.start:e.end]
	s.types.add(e.number, body)
	switch e.number {
	case renameEvent:
		b.renamed = newOccupant(e.time, renamedTask(body, e.pid), 0, bytesIn(body, 3))
	case newTaskEvent:
		const cloneThread = 0x10000
		s.types.births = append(s.types.births, birth{p.machine, e.time, e.pid, model.PID(numberIn(body, 1)), numberIn(body, 3)&cloneThread != 0})
	case printEvent:
		if e.pid == s.markerPID {
			return
		}
		if tgid := markerProcess(bytesIn(body, 2)); tgid > 0 && e.pid > 0 {
			s.markerPID = e.pid
			s.types.noteMarker(p.machine, e.pid, tgid)
		}
	}
}

// renamedTask allows for the kernels whose task_rename has no pid.
func renamedTask(body []byte, running model.PID) model.PID {
	if pid := model.PID(numberIn(body, 1)); pid != 0 {
		return pid
	}
	return running
}

// markerProcess returns the process in a marker such as "B|123|name", or 0.
func markerProcess(marker []byte) (tgid model.PID) {
	const maxDigits = 8
	rest, isBegin := bytes.CutPrefix(marker, []byte("B|"))
	for i, c := range rest[:min(len(rest), maxDigits)] {
		if c < '0' || c > '9' {
			if isBegin && i > 0 && c == '|' {
				return tgid
			}
			break
		}
		tgid = 10*tgid + model.PID(c-'0')
	}
	return 0
}

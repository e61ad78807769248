package perfetto

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
)

const (
	maxMachines = 64
	// maxPieces bounds the index in memory. A trace of 5 GB has about a tenth of it.
	maxPieces = 4_000_000
)

// folder joins the scans of the chunks, in order.
type folder struct {
	*File
	types       typeSurvey
	descriptors map[uint32][]byte
	writers     map[uint32]*ftraceWriter
	pieces      int64
	// damages counts the unreadable parts so far, which may have held events of any CPU.
	damages        int
	cut, wrapped   bool
	extents        []extent
	sequenceEvents int64
	offline        offlineSymbols
}

// ftraceWriter is a sequence that has bundles.
type ftraceWriter struct {
	symbols *symbolTable
	drops   int
	cpus    map[*lane]*continuity
}

// continuity is the counts of drops and damages as of a writer's last piece of a CPU.
type continuity struct {
	drops, damages int
	// lost is a loss that waits for an event.
	lost bool
}

func (f *folder) fold(s *scanner) error {
	if s.refusal != nil {
		return s.refusal
	}
	for i := range s.entries {
		if err := f.addEntry(&s.entries[i]); err != nil {
			return err
		}
	}
	for _, b := range s.types.births {
		if m := f.machines[b.machine]; m != nil {
			m.births = append(m.births, b)
		}
	}
	for task, tgid := range s.types.markers {
		if m := f.machines[task.machine]; m != nil {
			m.markers[task.pid] = tgid
		}
	}
	for field, count := range s.unread {
		f.unread[field] += count
	}
	for id := range s.machines {
		if _, err := f.machine(id); err != nil {
			return err
		}
	}
	f.types.merge(&s.types)
	f.extents, f.sequenceEvents = append(f.extents, s.extents...), f.sequenceEvents+s.events
	return nil
}

func (f *folder) machine(id uint32) (*machine, error) {
	if f.machines[id] == nil {
		if len(f.machines) == maxMachines {
			return nil, fmt.Errorf("it has over the limit of %d machines", maxMachines)
		}
		f.machines[id] = newMachine(&f.storage)
	}
	return f.machines[id], nil
}

func (f *folder) writer(sequence uint32) *ftraceWriter {
	if f.writers[sequence] == nil {
		f.writers[sequence] = &ftraceWriter{symbols: &symbolTable{}, cpus: map[*lane]*continuity{}}
	}
	return f.writers[sequence]
}

func (f *folder) addEntry(e *entry) error {
	m, err := f.machine(e.machine)
	if err != nil {
		return err
	}
	switch w := f.writers[e.sequence]; {
	case e.kind == entryPiece:
		return f.addPiece(m, f.writer(e.sequence), e.piece)
	case e.kind == entryData:
		f.addData(m, e)
	case e.kind == entryClear && w != nil && len(w.symbols.symbols) > 0:
		w.symbols = &symbolTable{}
	case e.kind == entryDrop && w != nil:
		// A reset may be among what was lost, after which the ids mean other symbols.
		w.drops, w.symbols = w.drops+1, &symbolTable{}
	case e.kind == entrySymbols:
		f.writer(e.sequence).symbols.add(e.data)
	case e.kind == entryDamage:
		if f.damage.Note(e.fault); errors.Is(e.fault, errCut) {
			f.cut = true
		} else {
			f.damages++
		}
	case e.kind == entryEventDescriptor && len(f.descriptors) < maxTypes:
		f.descriptors[uint32(numberIn(e.data, 1))] = e.data
	case e.kind == entryFtraceClock:
		m.ftraceClock = e.field
		if own, boot := model.Time(numberIn(e.data, bundleClockTime>>3)), model.Time(numberIn(e.data, bundleBootTime>>3)); boot != 0 {
			m.ftraceSteps = append(m.ftraceSteps, step{own, boot - own})
		}
	}
	return nil
}

func (f *folder) addData(m *machine, e *entry) {
	switch e.field {
	case processTreeField:
		m.addProcessTree(e.data, e.time)
	case snapshotField:
		m.clocks.add(e.data)
	case ftraceStatsField:
		m.addFtraceStats(e.data)
	case systemInfoField:
		m.addSystemInfo(e.data)
	case trackDescriptorField:
		m.addTrack(e.data)
	case processField:
		m.addProcess(e.data)
	case threadField:
		m.addThread(e.data)
	case moduleSymbolsField:
		f.offline.add(e.data)
	case traceStatsField:
		for c := (cursor{data: e.data}); c.next(); {
			const buffer, chunksOverwritten = 1<<3 | bytesOf, 3
			f.wrapped = f.wrapped || c.tag == buffer && numberIn(c.bytes(), chunksOverwritten) > 0
		}
	}
}

func (f *folder) addPiece(m *machine, w *ftraceWriter, p *piece) error {
	if f.pieces++; f.pieces > maxPieces {
		return fmt.Errorf("its ftrace events lie in over the limit of %s separate runs", humanize.Comma(maxPieces))
	}
	l := m.lanes[p.cpu]
	if l == nil {
		l = &lane{machine: m}
		m.lanes[p.cpu] = l
	}
	before := w.cpus[l]
	if before == nil {
		before = &continuity{drops: w.drops}
		w.cpus[l] = before
	}
	if p.span.Empty() {
		before.lost = true
		return nil
	}
	p.lost, p.damaged = p.lost || before.lost || before.drops != w.drops, before.damages != f.damages
	p.order, p.symbols, *before = f.pieces, w.symbols, continuity{drops: w.drops, damages: f.damages}
	l.pieces = append(l.pieces, p)
	return nil
}

// sealLanes cuts the lanes into blocks, and marks what their ends lack.
func (f *folder) sealLanes() error {
	endsDamaged := map[*lane]bool{}
	for _, w := range f.writers {
		for l, last := range w.cpus {
			l.endsLost = l.endsLost || last.lost || last.drops != w.drops
			endsDamaged[l] = endsDamaged[l] || last.damages != f.damages
		}
	}
	for _, m := range f.machines {
		m.types = newTypeTable(&f.types, f.descriptors, m.release)
		for _, l := range m.lanes {
			if f.wrapped {
				l.head = append(l.head, model.GapWrapped)
			}
			if f.cut {
				l.tail = append(l.tail, model.GapCutShort)
			} else if endsDamaged[l] {
				l.tail = append(l.tail, model.GapDamage)
			}
			for _, p := range l.pieces {
				p.symbols.seal()
			}
			if err := l.cut(); err != nil {
				return err
			}
		}
	}
	return nil
}

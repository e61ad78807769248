package perfetto

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/loader/internal/rowstore"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// machine is what the file holds of the host, or of one guest.
type machine struct {
	storage *storage
	tasks   *stream.Tasks
	names   map[model.PID]string
	clocks  clocks
	tracks  trackTable

	lanes map[int32]*lane
	types *typeTable
	// ftraceClock is the FtraceClock of the bundles, and ftraceSteps its way to the primary clock.
	ftraceClock uint32
	ftraceSteps []step
	births      []birth
	// markers holds the processes that atrace's markers name.
	markers map[model.PID]model.PID

	trackEvents, samples rowstore.Store
	sampleTypes          sampleTypes

	release, kernel, system, recorder string
	// overruns holds the kernel's count of lost events at the start and at the end.
	overruns [2]uint64
}

func newMachine(s *storage) *machine {
	return &machine{
		storage: s, tasks: stream.NewTasks(nil), names: map[model.PID]string{}, clocks: newClocks(),
		tracks: newTrackTable(), lanes: map[int32]*lane{}, markers: map[model.PID]model.PID{},
	}
}

func (m *machine) ftraceTime(t model.Time) model.Time {
	if m.ftraceSteps == nil {
		return t
	}
	return convert(m.ftraceSteps, t)
}

func (m *machine) addProcessTree(tree []byte, since model.Time) {
	for c := (cursor{data: tree}); c.next(); {
		switch entry, pid := c.bytes(), model.PID(numberIn(c.bytes(), 1)); c.tag {
		case 1<<3 | bytesOf:
			m.setProcess(pid, pid, since)
			m.nameProcess(pid, bytesIn(entry, 3))
		case 2<<3 | bytesOf:
			m.setProcess(pid, model.PID(numberIn(entry, 3)), since)
			m.nameThread(pid, bytesIn(entry, 2))
		}
	}
}

func (m *machine) setProcess(pid, tgid model.PID, since model.Time) {
	if pid > 0 && tgid > 0 {
		m.tasks.SetProcess(pid, tgid, since)
	}
}

func (m *machine) nameThread(pid model.PID, name []byte) {
	if name = name[:min(len(name), maxComm)]; len(name) > 0 && pid > 0 && m.names[pid] != string(name) {
		m.names[pid] = string(name)
	}
}

// nameProcess names a main thread after its program, for want of a better name.
func (m *machine) nameProcess(pid model.PID, program []byte) {
	if bytes.HasPrefix(program, []byte("/")) {
		program, _, _ = bytes.Cut(program, []byte(" "))
		program = program[bytes.LastIndexByte(program, '/')+1:]
	}
	if _, named := m.names[pid]; !named {
		m.nameThread(pid, program)
	}
}

func (m *machine) addSystemInfo(info []byte) {
	if uname := bytesIn(info, 1); uname != nil {
		m.release = string(bytesIn(uname, 3))
		m.kernel = strings.Join(strings.Fields(m.release+" "+string(bytesIn(uname, 4))), " ")
	}
	m.system, m.recorder = cmp.Or(string(bytesIn(info, 2)), m.system), cmp.Or(string(bytesIn(info, 4)), m.recorder)
}

func (m *machine) addFtraceStats(stats []byte) {
	if phase := numberIn(stats, 1); phase == 1 || phase == 2 {
		m.overruns[phase-1] = 0
		for c := (cursor{data: stats}); c.next(); {
			if c.tag == 2<<3|bytesOf {
				m.overruns[phase-1] += numberIn(c.bytes(), 3)
			}
		}
	}
}

// seal works out what needs the whole file.
func (m *machine) seal() {
	m.clocks.seal()
	if m.ftraceClock == 0 && len(m.clocks.routes[bootClock]) > 0 {
		m.ftraceSteps = slices.Clone(m.clocks.routes[bootClock][0])
		for i, s := range m.ftraceSteps {
			m.ftraceSteps[i].offset = m.clocks.toPrimary(bootClock, s.since) - s.since
		}
	} else {
		for i, s := range m.ftraceSteps {
			m.ftraceSteps[i].offset = m.clocks.toPrimary(bootClock, s.since+s.offset) - s.since
		}
	}
	m.ftraceSteps = steady(m.ftraceSteps)
	m.tracks.seal()

	for pid, tgid := range m.markers {
		if m.tasks.Process(pid, 0) == model.NoPID {
			m.setProcess(pid, tgid, model.MinTime)
		}
	}
	slices.SortStableFunc(m.births, func(a, b birth) int { return cmp.Compare(a.time, b.time) })
	for _, b := range m.births {
		t, tgid := m.ftraceTime(b.time), b.pid
		if b.isThread {
			tgid = m.tasks.Process(b.parent, t)
		}
		m.setProcess(b.pid, tgid, t)
	}
	m.tasks.Remember(m.names)
	m.births, m.markers, m.names = nil, nil, nil
}

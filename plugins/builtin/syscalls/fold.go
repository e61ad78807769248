package syscalls

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/builtin/locks"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// noNumber stands for the number of a call whose event lacks it. The kernel also
// gives it to the exit of rt_sigreturn.
const noNumber = -1

// visit is one thread's time in one call.
type visit struct {
	// entry has a Name if any of the call's events did.
	entry record.Record
	end   fold.Mark
	errno int64
	whole bool
}

type thread struct {
	pid  model.PID
	lane *table.Tiers
	abiClues
	open   visit
	inCall bool
	// A stream with both families of events has each entry and exit twice. twice is
	// set from a second entry to a second exit.
	twice bool
	// unnamed holds the calls that wait to learn their ABI.
	unnamed []visit
	// last is its last entry or exit.
	last fold.Mark
}

// maxUnnamed is how many calls wait for a later one to tell their ABI.
const maxUnnamed = 32

type calls struct {
	*fold.Context
	catalogue
	threads  fold.PerThread[thread]
	category table.TextID
}

// Fold adds the system calls to the table slice, and the waits in futexes to the table lock.
func Fold(c *fold.Context) {
	s := &calls{Context: c, category: c.Texts.Intern("syscall")}
	s.catalogue = catalogue{texts: c.Texts, machine: architectureOf(c.Stream), byName: map[table.TextID]*call{}}
	s.names[native], s.names[compat] = callNames(s.machine)
	s.threads.Start = func(r *record.Record, owner fold.Owner) *thread {
		return &thread{pid: r.PID, last: fold.At(r), lane: c.Lane(fold.LaneSpec{In: tables.Slices, ID: int64(r.PID), Plugin: name, Name: "system calls", Owner: owner})}
	}
	c.On(s.enter, record.CallEnter)
	c.On(s.exit, record.CallExit)
	c.On(s.exec, record.Exec)
	c.OnDeath(s.die)
	c.OnExec(s.move)
	c.InExec = func(pid model.PID) bool {
		t := s.threads.Find(pid)
		return t != nil && t.inCall && s.callOf(t, &t.open).execs
	}
	c.Tail(func(end model.Time) {
		for t := range s.threads.All() {
			for i := range t.unnamed {
				s.write(t, &t.unnamed[i])
			}
			if t.inCall {
				cut, _ := c.Doubt(t.pid, t.last, fold.Mark{Time: end, CPU: t.last.CPU})
				s.write(t, new(s.cutOff(t, cut)))
			}
		}
	})
}

func (s *calls) callOf(t *thread, v *visit) *call {
	if v.entry.Name != 0 {
		return s.named(v.entry.Name)
	}
	if s.names[compat] == nil {
		return s.numbered(native, v.entry.A)
	}
	return s.numbered(t.abi, v.entry.A)
}

// sameCall reports whether two events may be of one call. The two families do not always agree on its name.
func sameCall(a, b *record.Record) bool {
	if a.Name == 0 || b.Name == 0 {
		return a.A == b.A || a.A == noNumber || b.A == noNumber
	}
	return a.Name == b.Name
}

// reach returns a record's thread, without what a gap has put in doubt.
func (s *calls) reach(r *record.Record) *thread {
	t := s.threads.Of(r)
	if cut, crossed := s.Doubt(r.PID, t.last, fold.At(r)); crossed {
		s.abandon(t, cut)
		s.forgetABI(t)
	}
	t.last = fold.At(r)
	return t
}

// cutOff returns a thread's open call up to the last time that it is known to last.
func (s *calls) cutOff(t *thread, end model.Time) visit {
	v := t.open
	if v.end = fold.At(&v.entry); s.Facts.Has(1<<record.CallExit) && s.callOf(t, &v).returns {
		v.end.Time = max(end, v.end.Time)
	}
	return v
}

func (s *calls) abandon(t *thread, end model.Time) {
	if t.inCall {
		s.finish(t, s.cutOff(t, end))
	}
	t.inCall, t.twice = false, false
}

func (s *calls) enter(r *record.Record) {
	t := s.reach(r)
	if open := &t.open.entry; t.inCall && !t.twice && (open.Name == 0) != (r.Name == 0) && sameCall(open, r) {
		// The kernel has no named events for a 32-bit program's calls.
		t.twice, open.Name = true, max(open.Name, r.Name)
		t.learn(record.Wide)
	} else {
		s.abandon(t, t.open.entry.Time)
		t.open, t.inCall = visit{entry: *r}, true
		t.learn(r.Mode)
	}
	if t.abi != unknownABI && len(t.unnamed) > 0 {
		s.flush(t)
	}
}

func (s *calls) exit(r *record.Record) {
	t := s.reach(r)
	switch {
	case !t.inCall && t.twice:
		mark := tables.Mark{Time: r.Time, PID: r.PID, Kind: tables.SecondExit, A: int64(t.open.end.Time - t.open.entry.Time)}
		mark.AppendTo(s.Marks(tables.ExitMarks, int64(r.CPU)))
		t.twice = false
	case !t.inCall:
	case !sameCall(&t.open.entry, r) && !s.callOf(t, &t.open).execs:
		s.abandon(t, t.open.entry.Time)
	default:
		t.inCall, t.open.whole, t.open.errno, t.open.end = false, true, errnoOf(r.B), fold.Mark{Time: max(r.Time, t.open.entry.Time), CPU: r.CPU}
		if s.finish(t, t.open); t.open.errno == 0 && s.mayExec(t) {
			s.forgetABI(t)
		}
	}
}

// mayExec reports whether a thread's last call is an exec in any ABI that it may have.
func (s *calls) mayExec(t *thread) bool {
	if t.open.entry.Name != 0 || t.abi != unknownABI {
		return s.callOf(t, &t.open).execs
	}
	return s.numbered(native, t.open.entry.A).execs || s.numbered(compat, t.open.entry.A).execs
}

// exec names the open call by the event that tells of it, whatever its ABI.
func (s *calls) exec(r *record.Record) {
	if t := s.threads.Find(r.PID); t != nil && t.inCall && t.open.entry.Name == 0 && s.numbered(native, t.open.entry.A).execs {
		t.learn(record.Wide)
		s.flush(t)
	}
}

func (s *calls) finish(t *thread, v visit) {
	if t.abi != unknownABI || s.names[compat] == nil || v.entry.Name != 0 && len(t.unnamed) == 0 {
		s.write(t, &v)
	} else if t.unnamed = append(t.unnamed, v); len(t.unnamed) == maxUnnamed {
		s.flush(t)
	}
}

func (s *calls) flush(t *thread) {
	for i := range t.unnamed {
		s.write(t, &t.unnamed[i])
	}
	t.unnamed = nil
}

func (s *calls) forgetABI(t *thread) {
	s.flush(t)
	t.abiClues = abiClues{}
}

func (s *calls) write(t *thread, v *visit) {
	of := s.callOf(t, v)
	row := tables.Slice{Start: v.entry.Time, End: v.end.Time, PID: t.pid, Category: s.category, Name: of.name, CPU: int(v.end.CPU), Origin: tables.Syscall}
	switch {
	case !v.whole:
		row.Outcome = tables.Partial
	case v.errno != 0 && of.returns:
		row.Outcome = tables.Failed
		row.Label, row.Error = s.failure(of, v.errno)
	}
	row.AppendTo(t.lane.Free(0, row.Start))
	if of.isFutex && v.whole {
		locks.AddFutex(s.Context, &v.entry, v.end, v.errno)
	}
}

func (s *calls) die(pid model.PID, at model.Time) {
	if t := s.threads.Find(pid); t != nil {
		cut, _ := s.Doubt(pid, t.last, fold.Mark{Time: at, CPU: t.last.CPU})
		s.abandon(t, cut)
		s.forgetABI(t)
		t.lane.Rest()
	}
}

// move gives a thread's execve to the pid under which it returns.
func (s *calls) move(old, pid model.PID) {
	from := s.threads.Find(old)
	if from == nil || !from.inCall {
		return
	}
	s.flush(from)
	entry := from.open.entry
	entry.PID = pid
	to := s.threads.Of(&entry)
	s.abandon(to, to.last.Time)
	s.flush(to)
	to.open, to.inCall, to.twice, to.last, to.abiClues, from.inCall = from.open, true, from.twice, from.last, from.abiClues, false
}

package locks

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

var laneNames = [...]string{tables.KernelLocks: "lock waits", tables.Futexes: "futex waits"}

// thread holds the wait that it is in, in each context.
type thread struct {
	open [record.InIRQ + 1]record.Record
}

// Fold adds the waits for the kernel's locks to the table lock.
func Fold(c *fold.Context) {
	threads := &fold.PerThread[thread]{Start: func(*record.Record, fold.Owner) *thread { return new(thread) }}
	c.On(func(r *record.Record) {
		// A mutex begins twice: to spin, and then to sleep.
		if open := &threads.Of(r).open[r.Context]; open.Kind != record.LockBegin || open.A != r.A || c.Texts.Text(r.Name) != "mutex" {
			*open = *r
		}
	}, record.LockBegin)
	c.On(func(r *record.Record) {
		open := &threads.Of(r).open[r.Context]
		if _, crossed := c.Doubt(r.PID, fold.At(open), fold.At(r)); open.Kind == record.LockBegin && open.A == r.A && !crossed {
			write(c, tables.KernelLocks, open, open.A, open.Name, fold.At(r))
		}
		*open = record.Record{}
	}, record.LockEnd)
	c.OnDeath(func(pid model.PID, _ model.Time) { threads.Put(pid, nil) })
}

func write(c *fold.Context, lane int64, begin *record.Record, address int64, kind table.TextID, end fold.Mark) {
	// The kernel's text hides addresses until it can hash them.
	if address == table.Null {
		row := tables.Lock{Start: begin.Time, End: max(end.Time, begin.Time), PID: begin.PID, Kind: kind, CPU: int(end.CPU)}
		row.AppendTo(c.Free(tables.Locks, int64(row.PID), lane, row.Start), c.Texts.Intern(""))
		return
	}
	var digits [18]byte
	row := tables.Lock{Start: begin.Time, End: max(end.Time, begin.Time), PID: begin.PID, Kind: kind, Address: uint64(address), CPU: int(end.CPU)}
	row.AppendTo(c.Free(tables.Locks, int64(row.PID), lane, row.Start), c.Texts.InternBytes(model.AddressValue(row.Address).Append(digits[:0])))
}

// AddFutex takes a whole call of futex, and adds it to the table if it is a wait.
func AddFutex(c *fold.Context, entry *record.Record, end fold.Mark, errno int64) {
	const (
		wait, lockPI, waitBitset, lockPI2 = 0, 6, 9, 13
		operation                         = 0x7f
		// glibc's and Rust's mutexes have this value while they have waiters.
		contended = 2
		// The call returns this at once if the value has already changed.
		tryAgain = 11
	)
	kind := tables.Futex
	switch op := entry.Task & operation; {
	case errno == tryAgain, entry.B == 0:
		return
	case op == lockPI, op == lockPI2, (op == wait || op == waitBitset) && entry.Track == contended:
		kind = tables.FutexMutex
	case op != wait && op != waitBitset:
		return
	}
	write(c, tables.Futexes, entry, entry.B, c.Texts.Intern(kind), end)
}

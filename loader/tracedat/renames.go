package tracedat

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tracefin/tracefin/loader/ringbuf"
	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
	"github.com/tracefin/tracefin/model"
)

// renames holds, in order of time, the names of the tasks that a cut stores several
// for, since the events that changed them may be left out.
type renames map[model.PID][]container.Rename

func renamesOf(scope Scope) renames {
	all := renames{}
	for _, r := range slices.SortedStableFunc(slices.Values(scope.Renames), func(a, b container.Rename) int { return cmp.Compare(a.Since, b.Since) }) {
		all[r.PID] = append(all[r.PID], r)
	}
	return all
}

// report names the task of each record of the page that starts at an offset in the block's data.
func (r renames) report(f *filler, start int, records []ringbuf.Record) {
	if len(r) == 0 || !f.hasPID || !f.into.WantsNames() {
		return
	}
	for _, record := range records {
		pid := f.pidField.pid(f.into.Data[start+int(record.Offset):][:record.Size])
		if names := r[pid]; names != nil {
			at := f.clock.Time(record.Time)
			after := sort.Search(len(names), func(i int) bool { return names[i].Since > at })
			f.into.Name(at, pid, names[max(after-1, 0)].Name)
		}
	}
}

// Package locks is the analysis of waits for the kernel's locks, and in futexes.
package locks

import (
	"cmp"
	"slices"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream/table"
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "locks", About: "Each task's waits for kernel locks and in futexes", Trusted: true, Attach: attach}
}

var styles = []plugins.Style{{Name: "lock wait", Color: present.RGB(0xe8a0b4)}}

func attach(s plugins.Stream) error {
	waits := s.Tables().Tables[tables.Locks]
	if len(waits.All()) == 0 {
		return nil
	}
	for _, series := range slices.SortedFunc(slices.Values(waits.All()), func(a, b *table.Series) int { return cmp.Compare(a.Key().ID, b.Key().ID) }) {
		if key := series.Key(); key.ID > 0 && key.Row == 0 {
			spec := plugins.LaneSpec{Name: laneNames[key.Lane], Owner: plugins.OfTask(model.PID(key.ID))}
			s.Draw(plugins.Drawing{LaneSpec: spec, Rows: waits.Tiers(key.ID, key.Lane), Styles: styles})
		}
	}
	kind, address := waits.Schema().Column("kind"), waits.Schema().Column("address")
	named, _ := table.Extend(waits, table.Column{Name: "lock", Type: table.Text, Compute: func() func(table.Row) int64 {
		kindOf, addressOf := waits.Schema().Cell(kind), waits.Schema().Cell(address)
		return func(row table.Row) int64 {
			return int64(waits.Texts().Intern(waits.Text(kind, kindOf(row)) + " " + waits.Text(address, addressOf(row))))
		}
	}})
	present.Summary{
		Title: "Waits by lock", Columns: []string{"Lock", "Waits", "Total", "Worst"},
		Note: "A plain futex can be a condition variable, where waiting is no contention.",
		From: named, Name: "lock", Total: "dur", Worst: "dur",
	}.Offer(s)
	return nil
}

package perfdata_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/internal/sweep"
	"github.com/tracefin/tracefin/loader/perfdata"
)

// eachFixture leaves the largest recordings to the full sweep.
func eachFixture(t *testing.T, test func(*testing.T, sweep.Fixture)) {
	const quickPlaces, quickBytes = 10, 150 << 10
	all := perfdata.Recordings(t)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if sweep.Places() < quickPlaces && len(all[name]["data"]) > quickBytes {
			continue
		}
		// Names and formats lie elsewhere in the file.
		f := sweep.Fixture{Files: all[name], Comparable: func(e sweep.Event) sweep.Event {
			e.Name, e.Text = "", ""
			return e
		}}
		t.Run(name, func(t *testing.T) { test(t, f) })
	}
}

// rowsBefore counts the events in the records that end by an offset.
func rowsBefore(l perfdata.Layout, offset int) int {
	if whole, _ := slices.BinarySearch(l.Ends, offset+1); whole > 0 {
		return l.Rows[whole-1]
	}
	return 0
}

func TestSweepOfCuts(t *testing.T) {
	eachFixture(t, func(t *testing.T, f sweep.Fixture) {
		f.Cuts(t, func(t *testing.T, o sweep.Outcome) {
			l := perfdata.LayoutOf(t, f.Files, o.File)
			betweenRecords := o.Offset == l.Start || slices.Contains(l.Ends, o.Offset)
			assert.True(t, o.Complained() || l.Piped && betweenRecords, "the cut went unnoticed")
			if o.Offset < l.Described {
				return
			}
			require.NoError(t, o.Refusal)
			assert.GreaterOrEqual(t, len(o.Events), rowsBefore(l, o.Offset))
			if !l.Packed {
				assert.Equal(t, rowsBefore(l, o.Offset) == l.Rows[len(l.Rows)-1], len(o.Missing) == 0)
			} else if whole, _ := slices.BinarySearch(l.Ends, o.Offset+1); whole > 0 {
				upToRecord := f.With(o.File, f.Files[o.File][:l.Ends[whole-1]]).Read(t)
				assert.Empty(t, f.Without(upToRecord.Events, o.Events))
				assert.True(t, whole < len(l.Ends) || len(o.Missing) == 0, "events are missing though every record is there")
			}
		})
	})
}

func TestSweepOfCorruptions(t *testing.T) {
	eachFixture(t, func(t *testing.T, f sweep.Fixture) {
		f.Corruptions(t, func(t *testing.T, o sweep.Outcome) {
			l := perfdata.LayoutOf(t, f.Files, o.File)
			if o.Offset < l.Described {
				return
			}
			require.NoError(t, o.Refusal)
			if l.Packed {
				return
			}
			// A change to a counter's total also changes the rise to the next, in each event of the group.
			const spread = 4
			touched := rowsBefore(l, o.Offset+o.Length) - rowsBefore(l, o.Offset) + 1
			assert.LessOrEqual(t, len(o.Missing), touched+spread, "%d bytes were changed; damage: %v", o.Length, o.Damage)
			assert.LessOrEqual(t, len(o.Invented), touched+spread)
			for _, fault := range o.Marked {
				assert.Regexp(t, `stream top, CPU -?\d+: .*byte \d+`, fault.Error())
			}
		})
	})
}

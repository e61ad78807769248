package workspace

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

func TestATallyCountsEachRunOnceAndTheOpenOneAsItStands(t *testing.T) {
	s := testrecordings.Open(t, "names.dat")[0]
	var sum tally
	for range 2 {
		store := table.NewStore(stream.NewView(nil, stream.Options{}).Budget())
		writer := store.NewWriter(tables.Schemas(s, store.Texts)[tables.CPUSlices])
		add := func(pid model.PID, from, to model.Time) {
			run := tables.CPUSlice{Start: from, End: to, PID: pid}
			run.AppendTo(writer.Series(table.Key{}))
		}
		add(7, 0, 10)
		store.Tentatively(func() { add(8, 10, 50) })
		assert.Equal(t, []Thread{{7, 10}, {8, 40}}, sum.threads(writer.Snapshot()))
		add(8, 10, 15)
		add(model.Idle, 60, 70)
		add(7, 70, 71)
		assert.Equal(t, []Thread{{7, 11}, {8, 5}}, sum.threads(writer.Snapshot()))
		assert.Equal(t, []Thread{{7, 11}, {8, 5}}, sum.threads(writer.Snapshot()))
	}
}

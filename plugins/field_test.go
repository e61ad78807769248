package plugins_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/stream"
)

func someEvents(t *testing.T) []plugins.Event {
	view := stream.NewView(testrecordings.Open(t, "sched-v7-zstd.dat"), stream.Options{})
	require.NoError(t, view.Index(t.Context()))
	return view.Rows(0, 2000)
}

func TestAFieldIsTheFirstOfItsNamesThatAnEventKnows(t *testing.T) {
	var (
		events = someEvents(t)
		names  = []string{"absent", "next_pid", "prev_pid", "pid", "vec"}
		field  = plugins.NewField(names...)
		group  sync.WaitGroup
	)
	for range 4 {
		group.Go(func() {
			used := map[string]bool{}
			for i := range events {
				e, want, name := &events[i], model.Value{}, ""
				for n := 0; n < len(names) && want.Kind() == model.KindNone; n++ {
					want, name = e.Field(names[n]), names[n]
				}
				if want.Kind() == model.KindNone {
					name = ""
				}
				used[name] = true
				assert.Equal(t, want, field.Of(e))
				assert.Equal(t, want.Int(), field.Int(e))
			}
			assert.Equal(t, map[string]bool{"": true, "next_pid": true, "pid": true, "vec": true}, used)
		})
	}
	group.Wait()
}

func TestAKnownFieldIsReadWithoutAllocating(t *testing.T) {
	events, field := someEvents(t), plugins.NewField("comm")
	assert.Zero(t, testing.AllocsPerRun(3, func() {
		for i := range events {
			field.Of(&events[i])
		}
	}))
}

package sweep_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/loader/internal/sweep"
)

func TestEachEventMatchesOnce(t *testing.T) {
	a, b := sweep.Event{Name: "a"}, sweep.Event{Name: "a", PID: 7}
	assert.Equal(t, []sweep.Event{a, b}, sweep.Fixture{}.Without([]sweep.Event{a, a, b}, []sweep.Event{a}))

	anyTask := sweep.Fixture{Comparable: func(e sweep.Event) sweep.Event { return sweep.Event{Name: e.Name} }}
	assert.Empty(t, anyTask.Without([]sweep.Event{b}, []sweep.Event{a}))
}

func TestAReadingHoldsTheEventsOrTheRefusal(t *testing.T) {
	reading := sweep.File([]byte("CPU:1 [LOST 5 EVENTS]\n  sh-7 [001] ..... 2.000000: said: word=one\n")).Read(t)
	assert.False(t, reading.Complained())
	assert.Equal(t, 1, reading.Losses)
	if assert.Len(t, reading.Events, 1) {
		reading.Events[0].Payload = ""
		assert.Equal(t, sweep.Event{Stream: "top", CPU: 1, Time: 2e9, PID: 7, Name: "said", Text: "word=one"}, reading.Events[0])
	}
	assert.ErrorContains(t, sweep.File(nil).Read(t).Refusal, "empty")
}

package recorder

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhichWaitsAreLate(t *testing.T) {
	wake := func(time uint64, task int) step { return step{time, wakes, 0, task, task} }
	run := func(time uint64, task, from int) step { return step{time, switches, 0, task, from} }
	for name, c := range map[string]struct {
		steps []step
		want  lateness
	}{
		"above the limit, from the first wake-up": {[]step{wake(10, 5), wake(100, 5), run(111, 5, 0)}, lateness{101, 5, 0}},
		"at the limit":            {steps: []step{wake(10, 5), run(110, 5, 0)}},
		"woken while still on":    {steps: []step{wake(10, 5), run(20, 0, 5), run(500, 5, 0)}},
		"not followed":            {steps: []step{wake(10, 6), run(500, 6, 0)}},
		"a followed task's child": {[]step{{6, forks, 0, 6, 5}, wake(10, 6), run(500, 6, 0)}, lateness{490, 6, 0}},
		"on another CPU":          {steps: []step{wake(10, 5), {500, switches, 1, 5, 0}}},
		"across a loss":           {steps: []step{wake(1, 5), run(500, 5, 0)}},
	} {
		w := newWaiters(100, scope{cpus: []int{0}, tids: []int{5}})
		w.noteLoss(5)
		var got lateness
		for _, s := range c.steps {
			got = w.take(s)
		}
		assert.Equal(t, c.want, got, name)
	}
}

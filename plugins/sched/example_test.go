package sched_test

import (
	"context"
	"fmt"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/example"
	"github.com/tracefin/tracefin/plugins/plugintest"
	"github.com/tracefin/tracefin/plugins/sched"
)

// A plugin that finds the longest wait of a real-time task, and says why it was so long.
func ExampleExplain() {
	late := &plugins.Plugin{Name: "late", Attach: func(s plugins.Stream) error {
		var worst sched.Wait
		sched.Waits(s, nil, func(w sched.Wait) {
			if w.Priority < 50 && w.Latency() > worst.Latency() {
				worst = w
			}
		})
		s.OnEnd(func(ctx context.Context, _ model.Time) {
			why, err := sched.Explain(ctx, s, worst)
			if err != nil {
				s.Fail(err)
				return
			}
			fmt.Println(why.Comm, "waited", s.Unit().FormatDuration(why.Latency()), "behind", why.Holders[0].Name)
		})
		return nil
	}}
	t, streams := example.Open("rt-hog.dat")
	plugintest.Run(t, late, streams...)
	// Output:
	// actuator waited 57.8 ms behind planted-hog
}

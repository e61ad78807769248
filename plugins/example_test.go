package plugins_test

import (
	"fmt"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/example"
	"github.com/tracefin/tracefin/plugins/plugintest"
)

// A plugin that draws each disk request from its issue to its completion.
func Example() {
	disk := &plugins.Plugin{Name: "disk", About: "Draws disk requests", Attach: func(s plugins.Stream) error {
		sector, issued := plugins.NewField("sector"), map[int64]plugins.Span{}
		lane := s.Lane(plugins.LaneSpec{Name: "requests"})
		s.On("block_rq_issue", func(e *plugins.Event) { issued[sector.Int(e)] = plugins.Span{Start: e.Time, Label: e.Comm} })
		s.On("block_rq_complete", func(e *plugins.Event) {
			if span, found := issued[sector.Int(e)]; found {
				span.End = e.Time
				lane.Add(span)
				delete(issued, sector.Int(e))
			}
		})
		s.OnLoss(func(plugins.Loss) { clear(issued) })
		return nil
	}}

	// A program would call plugins.Register(disk), and then app.Main.
	t, streams := example.Open("all-events.dat")
	for _, span := range plugintest.Run(t, disk, streams...).Lane("requests", plugins.Owner{}).Spans[:3] {
		fmt.Println(model.Nanoseconds.Format(span.Start), span.Label, model.Nanoseconds.FormatDuration(span.End-span.Start))
	}
	// Output:
	// 3.201922015 sh 479.5 µs
	// 3.204565210 sh 261 µs
	// 3.247277472 mkdir 383.3 µs
}

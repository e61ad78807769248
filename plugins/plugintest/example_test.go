package plugintest_test

import (
	"fmt"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/example"
	"github.com/tracefin/tracefin/plugins/plugintest"
)

func ExampleResult_Events() {
	sizes := &plugins.Plugin{Name: "sizes", Attach: func(s plugins.Stream) error {
		sectors := plugins.NewField("nr_sector")
		s.Derive("block_rq_issue", "kib", func(e *plugins.Event) model.Value { return model.IntValue(sectors.Int(e) / 2) })
		return nil
	}}
	t, streams := example.Open("all-events.dat")
	for _, e := range plugintest.Run(t, sizes, streams...).Events("kib > 64") {
		fmt.Println(e.Comm, e.Derived["kib"])
	}
	// Output:
	// kworker/u4:0 98
	// cat 98
}

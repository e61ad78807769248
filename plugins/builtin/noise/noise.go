// Package noise is the analysis of what the timerlat, osnoise and hwlat tracers measure.
package noise

import (
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/fold"
	"github.com/tracefin/tracefin/plugins/internal/present"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream/table"
)

const name = "noise"

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: name, About: "The latencies that timerlat, osnoise and hwlat measure", Trusted: true, Attach: func(s plugins.Stream) error {
		present.Lanes(s, name, nil)
		return nil
	}}
}

// Fold adds each CPU's measures to the table counter.
func Fold(c *fold.Context) {
	type key struct {
		cpu  int64
		name table.TextID
	}
	counters := map[key]*fold.Counter{}
	c.On(func(r *record.Record) {
		counter := counters[key{r.B, r.Name}]
		if counter == nil {
			counter = c.Counter(fold.LaneSpec{ID: r.B, Plugin: name, Name: c.Texts.Text(r.Name), Unit: "ns", Owner: fold.OfCPU(int(r.B))})
			counters[key{r.B, r.Name}] = counter
		}
		counter.Set(r, table.FloatOf(r.A))
	}, record.Noise)
}

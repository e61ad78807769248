// Package noise is the plugin that draws what the timerlat, osnoise and hwlat tracers measure.
package noise

import (
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/lost"
	"github.com/tracefin/tracefin/plugins/internal/number"
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "noise", About: "The latencies that timerlat, osnoise and hwlat measure", Trusted: true, Attach: attach}
}

// microsecond is the unit of osnoise and hwlat, in nanoseconds.
const microsecond = 1000

func attach(s plugins.Stream) error {
	if !s.Has("timerlat osnoise hwlat") {
		return nil
	}
	losses := lost.Watch(s)
	s.On("osnoise", plot(losses, "noise per period", "noise", microsecond))
	s.On("osnoise", plot(losses, "longest noise", "max_sample", microsecond))
	s.On("hwlat", plot(losses, "hwlat inner", "duration", microsecond))
	s.On("hwlat", plot(losses, "hwlat outer", "outer_duration", microsecond))

	where, byContext := plugins.NewField("context"), [...]func(*plugins.Event){
		plot(losses, "IRQ latency", "timer_latency", 1),
		plot(losses, "thread latency", "timer_latency", 1),
		plot(losses, "user latency", "timer_latency", 1),
	}
	s.On("timerlat", func(e *plugins.Event) {
		if n, known := contextOf(where.Of(e)); known && uint64(n) < uint64(len(byContext)) {
			byContext[n](e)
		}
	})
	return nil
}

func contextOf(value model.Value) (int64, bool) {
	switch string(value.Bytes()) {
	case "irq":
		return 0, true
	case "thread":
		return 1, true
	case "user-ret":
		return 2, true
	default:
		return number.Int(value)
	}
}

// plot returns a handler that draws a field as a counter of each CPU.
func plot(losses *lost.Log, name, fieldName string, unit float64) func(*plugins.Event) {
	field, counters := plugins.NewField(fieldName), map[int]*lost.Counter{}
	return func(e *plugins.Event) {
		level, ok := number.Float(field.Of(e))
		if !ok {
			return
		}
		if counters[e.CPU] == nil {
			counters[e.CPU] = losses.Counter(plugins.LaneSpec{Name: name, Owner: plugins.OfCPU(e.CPU), Unit: "ns"})
		}
		counters[e.CPU].Set(e, level*unit)
	}
}

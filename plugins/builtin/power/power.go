// Package power is the plugin that draws each CPU's frequency and idle state.
package power

import (
	"context"
	"fmt"
	"image/color"
	"math"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/internal/lost"
	"github.com/tracefin/tracefin/plugins/internal/number"
)

const (
	frequencyEvents = "cpu_frequency power_cpu_frequency"
	idleEvents      = "cpu_idle power_cpu_idle"
	// awake is the idle state of a CPU that leaves one.
	awake = math.MaxUint32
)

// Plugin returns the plugin.
func Plugin() *plugins.Plugin {
	return &plugins.Plugin{Name: "power", About: "Each CPU's frequency and idle state", Trusted: true, Attach: attach}
}

type analysis struct {
	stream    plugins.Stream
	losses    *lost.Log
	id, state *plugins.Field
	cpus      map[int]*cpu
	// depths holds ever darker kinds, for ever deeper idle states.
	depths [4]plugins.Kind
}

type cpu struct {
	frequency *lost.Counter
	idle      plugins.Lane
	since     lost.Mark
}

func attach(s plugins.Stream) error {
	if !s.Has(frequencyEvents + " " + idleEvents) {
		return nil
	}
	a := &analysis{
		stream: s, losses: lost.Watch(s), id: plugins.NewField("cpu_id"), state: plugins.NewField("state"),
		cpus: map[int]*cpu{},
	}
	for i := range a.depths {
		darker := uint8(0x14 * i)
		a.depths[i] = s.Kind(plugins.Style{Name: "idle", Color: color.RGBA{R: 0xd0 - darker, G: 0xd8 - darker, B: 0xe4 - darker/2, A: 0xff}})
	}
	s.On(frequencyEvents, func(e *plugins.Event) {
		if c, kHz := a.read(e); c != nil {
			c.frequency.Set(e, float64(kHz)/1000)
		}
	})
	s.On(idleEvents, a.changeIdleState)
	s.OnEnd(func(_ context.Context, end model.Time) {
		for _, c := range a.cpus {
			c.idle.End(a.losses.Until(c.since, end))
		}
	})
	return nil
}

// read returns the CPU that an event is about, which need not be its own, or nil.
func (a *analysis) read(e *plugins.Event) (*cpu, uint32) {
	id, hasID := number.Int(a.id.Of(e))
	state, hasState := number.Int(a.state.Of(e))
	if !hasID || !hasState || uint64(id) > math.MaxUint16 {
		return nil, 0
	}
	c := a.cpus[int(id)]
	if c == nil {
		owner := plugins.OfCPU(int(id))
		c = &cpu{
			frequency: a.losses.Counter(plugins.LaneSpec{Name: "frequency", Owner: owner, Unit: "MHz"}),
			idle:      a.stream.Lane(plugins.LaneSpec{Name: "idle state", Owner: owner}),
		}
		a.cpus[int(id)] = c
	}
	return c, uint32(state)
}

func (a *analysis) changeIdleState(e *plugins.Event) {
	c, state := a.read(e)
	if c == nil {
		return
	}
	end, _ := a.losses.Between(c.since, lost.At(e))
	c.idle.End(end)
	if c.since = lost.At(e); state == awake {
		return
	}
	c.idle.Begin(e.Time, a.depths[min(state, uint32(len(a.depths)-1))], labelOf(state))
}

// usualLabels spares making one for each event.
var usualLabels = [...]string{"idle 0", "idle 1", "idle 2", "idle 3", "idle 4", "idle 5", "idle 6", "idle 7", "idle 8", "idle 9"}

func labelOf(state uint32) string {
	if state < uint32(len(usualLabels)) {
		return usualLabels[state]
	}
	return fmt.Sprintf("idle %d", state)
}

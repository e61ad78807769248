package testtrace

import (
	"math"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
)

// At returns the time some milliseconds into a [Machine]'s trace, which starts at 1 s.
func At(ms float64) model.Time { return 1e9 + model.Time(math.Round(ms*1e6)) }

// Machine returns two streams of one machine, of 116 events in 100 ms.
//
// In "top", alpha runs on CPU 0 through each even millisecond but 40, 42 and 44
// (94 switches). Beta runs on CPU 1 from 0.25 to 99.25 (2 switches), with marks
// of the values 0 to 9 at 0.5, 10.5 and so on. In "irqs", alpha takes the
// interrupts 30 and 31 in turn, at 6.5, 16.5 and so on up to 96.5.
func Machine() []*stream.Stream {
	var first, irqs []Event
	for ms := 0.0; ms < 100; ms += 2 {
		if ms < 40 || ms > 44 {
			first = append(first, Event{At(ms), model.Idle, Switch, int64(Alpha)}, Event{At(ms + 1), Alpha, Switch, 0})
		}
	}
	second := []Event{{At(0.25), model.Idle, Switch, int64(Beta)}}
	for i := range int64(10) {
		second = append(second, Event{At(10*float64(i) + 0.5), Beta, Mark, i})
		irqs = append(irqs, Event{At(10*float64(i) + 6.5), Alpha, IRQ, 30 + i%2})
	}
	streams := []*stream.Stream{Stream("top", first, append(second, Event{At(99.25), Beta, Switch, 0})), Stream("irqs", irqs)}
	streams[1].Tasks = streams[0].Tasks
	return streams
}

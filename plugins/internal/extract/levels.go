package extract

import (
	"math"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/internal/number"
	"github.com/tracefin/tracefin/plugins/internal/record"
	"github.com/tracefin/tracefin/stream/table"
)

// microsecond is the unit of osnoise and hwlat, in nanoseconds.
const microsecond = 1000

// levels reads the CPUs' frequencies and idle states, and what the noise tracers measure.
func (w *worker) levels(t *model.EventType) (record.Kind, reader) {
	switch t.Name {
	case "cpu_frequency", "power_cpu_frequency":
		return record.Frequency, ofCPU(t, func(kHz uint32) int64 { return table.FloatCell(float64(kHz) / 1000) })
	case "cpu_idle", "power_cpu_idle":
		return record.Idle, ofCPU(t, func(state uint32) int64 {
			if state == math.MaxUint32 {
				return -1
			}
			return int64(state)
		})
	case "osnoise":
		return record.Noise, w.both(w.noise(t, "noise per period", "noise", microsecond), w.noise(t, "longest noise", "max_sample", microsecond))
	case "hwlat":
		return record.Noise, w.both(w.noise(t, "hwlat inner", "duration", microsecond), w.noise(t, "hwlat outer", "outer_duration", microsecond))
	case "timerlat":
		return record.Noise, w.timerlat(t)
	case "nmi_noise":
		return record.Interference, w.interference(t, record.NMINoise)
	case "irq_noise":
		return record.Interference, w.interference(t, record.IRQNoise)
	case "softirq_noise":
		return record.Interference, w.interference(t, record.SoftIRQNoise)
	case "thread_noise":
		return record.Interference, w.interference(t, record.ThreadNoise)
	case "sample_threshold":
		return record.Interference, w.interference(t, record.AnyNoise)
	default:
		return 0, nil
	}
}

func (w *worker) interference(t *model.EventType, maker record.Noisemaker) reader {
	duration, name, pid := fieldOf(t, "duration"), fieldOf(t, "desc", "comm", "vector"), fieldOf(t, "pid")
	return func(r *record.Record, payload []byte) bool {
		w.text = name.appendName(w.text[:0], payload)
		r.Mode, r.A, r.Task, r.Name = maker, duration.number(payload), pid.pid(payload), w.intern(w.text)
		return r.A >= 0
	}
}

// ofCPU reads an event about a CPU, which need not be its own.
func ofCPU(t *model.EventType, cell func(state uint32) int64) reader {
	cpu, state := fieldOf(t, "cpu_id"), fieldOf(t, "state")
	return func(r *record.Record, payload []byte) bool {
		level := state.number(payload)
		r.A, r.B = cell(uint32(level)), cpuIn(cpu, payload)
		return level != table.Null && r.B != table.Null
	}
}

func (w *worker) noise(t *model.EventType, name, fieldName string, unit float64) reader {
	f, id := fieldOf(t, fieldName), w.texts.Intern(name)
	return func(r *record.Record, payload []byte) bool {
		level, ok := number.Float(f.value(payload))
		r.Name, r.A, r.B = id, table.FloatCell(level*unit), int64(r.CPU)
		return ok
	}
}

func (w *worker) both(first, second reader) reader {
	return func(r *record.Record, payload []byte) bool {
		if first(r, payload) {
			r = w.another()
		}
		return second(r, payload)
	}
}

func (w *worker) timerlat(t *model.EventType) reader {
	context, numbers := fieldOf(t, "context"), map[string]int64{"irq": 0, "thread": 1, "user-ret": 2}
	byContext := [...]reader{
		w.noise(t, "IRQ latency", "timer_latency", 1), w.noise(t, "thread latency", "timer_latency", 1), w.noise(t, "user latency", "timer_latency", 1),
	}
	return func(r *record.Record, payload []byte) bool {
		n, isWord := numbers[string(context.value(payload).Bytes())]
		if !isWord {
			n = context.number(payload)
		}
		return uint64(n) < uint64(len(byContext)) && byContext[n](r, payload)
	}
}

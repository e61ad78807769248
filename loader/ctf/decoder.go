package ctf

import (
	"math"

	"github.com/tracefin/tracefin/loader/ctf/record"
	"github.com/tracefin/tracefin/model"
)

// kernelDecoder names a number that the kernel prints by name, and CTF holds bare.
type kernelDecoder struct {
	*record.Format
	// named is that field's position, or absent.
	named      int
	appendName func(dst []byte, number uint64) []byte
}

func (d *kernelDecoder) AppendName(dst, payload []byte, field int) []byte {
	if field != d.named {
		return d.Format.AppendName(dst, payload, field)
	}
	if value := d.Value(payload, field); value.Kind() != model.KindNone {
		return d.appendName(dst, value.Uint())
	}
	return dst
}

var softirqNames = []string{"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU"}

func appendSoftirq(dst []byte, vector uint64) []byte {
	if vector < uint64(len(softirqNames)) {
		return append(dst, softirqNames[vector]...)
	}
	return dst
}

func newDecoder(system, name string, format *record.Format, states *taskStates) model.Decoder {
	d := kernelDecoder{Format: format, named: absent}
	switch system + ":" + name {
	case ":sched_switch", "sched:sched_switch":
		d.named, d.appendName = format.Index("prev_state"), states.append
	case ":softirq_entry", ":softirq_exit", ":softirq_raise", ":irq_softirq_entry", ":irq_softirq_exit", ":irq_softirq_raise",
		"irq:softirq_entry", "irq:softirq_exit", "irq:softirq_raise":
		d.named, d.appendName = format.Index("vec"), appendSoftirq
	}
	stacks := &stackDecoder{
		kernelDecoder: d, chain: format.Index("perf_callchain"), ip: absent,
		kernel: format.Index(record.ContextPrefix + "callstack_kernel"), user: format.Index(record.ContextPrefix + "callstack_user"),
	}
	// The address of a tracepoint's sample is only that of the tracepoint.
	if stacks.chain == absent && format.Index("common_type") == absent {
		stacks.ip = format.Index("perf_ip")
	}
	switch {
	case max(stacks.kernel, stacks.user, stacks.chain, stacks.ip) != absent:
		return stacks
	case d.named != absent:
		return &d
	}
	return format
}

// stackDecoder reads LTTng's callstack contexts, and the samples that perf converted.
type stackDecoder struct {
	kernelDecoder
	// Each is a field's position, or absent.
	kernel, user, chain, ip int
}

// perf's call chain has these among its addresses, to say whose the next ones are.
const (
	lowestContext = 1<<64 - 4095
	kernelContext = 1<<64 - 128
)

func (d *stackDecoder) AppendStack(dst []model.Frame, event *model.Event) []model.Frame {
	for _, field := range [...]int{d.kernel, d.user} {
		addresses := d.Value(event.Payload, field)
		for i := range addresses.Len() {
			// A word of ones ends a stack that was cut short.
			if address := addresses.Index(i).Uint(); address != 0 && address != math.MaxUint32 && address != math.MaxUint64 {
				dst = append(dst, model.Frame{Address: address, Kernel: field == d.kernel, Caller: i > 0 || field == d.kernel})
			}
		}
	}
	chain, next := d.Value(event.Payload, d.chain), model.Frame{}
	for i := range chain.Len() {
		if next.Address = chain.Index(i).Uint(); next.Address >= lowestContext {
			next = model.Frame{Kernel: next.Address == kernelContext}
		} else {
			dst, next.Caller = append(dst, next), true
		}
	}
	if ip := d.Value(event.Payload, d.ip); ip.Kind() != model.KindNone {
		dst = append(dst, model.Frame{Address: ip.Uint(), Kernel: ip.Int() < 0})
	}
	return dst
}

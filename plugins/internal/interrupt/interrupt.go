// Package interrupt tells which interrupt an event enters or leaves.
package interrupt

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// Events lists the patterns of those that a [Reader] takes.
const Events = "irq_handler_entry irq_handler_exit softirq_entry softirq_exit irq_softirq_entry irq_softirq_exit " +
	"irq_vectors:*_entry irq_vectors:*_exit x86_irq_vectors_*_entry x86_irq_vectors_*_exit ipi_entry ipi_exit"

// Edge is the start or the end of a handler.
type Edge struct {
	Enters bool
	// Soft is set for a softirq. That belongs to the task it runs in, which on a
	// real-time kernel can be preempted.
	Soft bool
	// Name is such as "irq 24 eth0", "local_timer" or "softirq TIMER".
	Name string
}

// Reader reads the edges of one stream, on one goroutine.
type Reader struct {
	irq, handler, vector *plugins.Field
	types                map[*model.EventType]shape
	// handlers holds the latest name of each interrupt line, which an exit does not tell.
	handlers map[int64]handler
	reason   *plugins.Field
	ipis     map[string]string
	key      []byte
}

// These are far above the reasons that any kernel has, the lines that any machine uses, and their names.
const mostIPIs, mostLines, longestName = 256, 1 << 14, 256

type handler struct{ own, name string }

type shape struct {
	Edge
	isLine, isIPI bool
}

// NewReader returns a reader.
func NewReader() *Reader {
	return &Reader{
		irq: plugins.NewField("irq"), handler: plugins.NewField("name"), vector: plugins.NewField("vec"),
		types: map[*model.EventType]shape{}, handlers: map[int64]handler{},
		reason: plugins.NewField("reason"), ipis: map[string]string{},
	}
}

func shapeOf(t *model.EventType) shape {
	name, enters := strings.CutSuffix(t.Name, "_entry")
	name = strings.TrimPrefix(strings.TrimSuffix(name, "_exit"), "x86_irq_vectors_")
	return shape{Edge{enters, strings.HasSuffix(name, "softirq"), name}, name == "irq_handler", name == "ipi"}
}

// Read takes one of [Events].
func (r *Reader) Read(e *plugins.Event) Edge {
	known, found := r.types[e.Type]
	if !found {
		known = shapeOf(e.Type)
		r.types[e.Type] = known
	}
	edge := known.Edge
	switch {
	case edge.Soft:
		edge.Name = softirqName(r.vector.Int(e))
	case known.isLine:
		edge.Name = r.lineName(e, edge.Enters)
	case known.isIPI:
		edge.Name = r.ipiName(e)
	}
	return edge
}

func (r *Reader) ipiName(e *plugins.Event) string {
	// The reason is a pointer to a string, which only the text resolves.
	if reason := r.reason.Of(e); reason.Uint() != 0 {
		r.key = binary.LittleEndian.AppendUint64(r.key[:0], reason.Uint())
	} else {
		r.key = e.Type.Decoder.AppendText(r.key[:0], e.Payload)
	}
	name, found := r.ipis[string(r.key)]
	if !found {
		if name = "IPI " + strings.Trim(e.Text(), "() "); len(r.ipis) < mostIPIs {
			r.ipis[string(r.key)] = name
		}
	}
	return name
}

func (r *Reader) lineName(e *plugins.Event, enters bool) string {
	irq := r.irq.Int(e)
	known, found := r.handlers[irq]
	own := r.handler.Of(e).Bytes()
	if own = own[:min(len(own), longestName)]; !found || enters && string(own) != known.own {
		if len(r.handlers) >= mostLines {
			clear(r.handlers)
		}
		known = handler{string(own), strings.TrimSpace(fmt.Sprintf("irq %d %s", irq, own))}
		r.handlers[irq] = known
	}
	return known.name
}

var softirqNames = [...]string{
	"softirq HI", "softirq TIMER", "softirq NET_TX", "softirq NET_RX", "softirq BLOCK",
	"softirq IRQ_POLL", "softirq TASKLET", "softirq SCHED", "softirq HRTIMER", "softirq RCU",
}

func softirqName(vector int64) string {
	if uint64(vector) < uint64(len(softirqNames)) {
		return softirqNames[vector]
	}
	return fmt.Sprintf("softirq %d", vector)
}

package perfdata

import (
	"slices"

	"github.com/tracefin/tracefin/loader/eventfmt"
	"github.com/tracefin/tracefin/model"
)

// tracepointDecoder finds ftrace's record within a sample and leaves it to its
// format. A call chain adds fields after the format's own, and no text.
type tracepointDecoder struct {
	attr   *attr
	order  byteOrder
	format *eventfmt.Format
	chain  *sampleDecoder
	fields []model.Field
	// own counts the format's fields.
	own int
}

// newTracepointDecoder takes its fields from an earlier one of the same format and chain, if there is one.
func newTracepointDecoder(a *attr, code *locator, format *eventfmt.Format, like *tracepointDecoder) *tracepointDecoder {
	d := &tracepointDecoder{attr: a, order: code.order, format: format, chain: &sampleDecoder{attr: a, code: code}}
	if like != nil {
		d.chain.addChain("")
		d.fields, d.own = like.fields, like.own
		return d
	}
	own, prefix := format.Fields(), ""
	if slices.ContainsFunc(own, func(f model.Field) bool { return f.Name == "callchain" || f.Name == "stack" }) {
		prefix = "perf_"
	}
	d.chain.addChain(prefix)
	d.fields, d.own = slices.Concat(own, d.chain.fields), len(own)
	return d
}

func (d *tracepointDecoder) raw(payload []byte) []byte { return d.attr.split(d.order, payload).raw }

func (d *tracepointDecoder) Fields() []model.Field { return d.fields }

func (d *tracepointDecoder) Value(payload []byte, field int) model.Value {
	if field >= d.own {
		return d.chain.Value(payload, field-d.own)
	}
	return d.format.Value(d.raw(payload), field)
}

func (d *tracepointDecoder) AppendText(dst, payload []byte) []byte {
	return d.format.AppendText(dst, d.raw(payload))
}

func (d *tracepointDecoder) AppendName(dst, payload []byte, field int) []byte {
	if field >= d.own {
		return dst
	}
	return d.format.AppendName(dst, d.raw(payload), field)
}

func (d *tracepointDecoder) AppendStack(dst []model.Frame, event *model.Event) []model.Frame {
	if d.attr.has(sampleCallchain) {
		return d.chain.AppendStack(dst, event)
	}
	own := *event
	own.Payload = d.raw(event.Payload)
	return d.format.AppendStack(dst, &own)
}

// HostPID reads common_pid, which follows a record's type, flags and preemption count.
func (d *tracepointDecoder) HostPID(payload []byte) model.PID {
	if raw := d.raw(payload); len(raw) >= 8 {
		return d.order.pid(raw[4:])
	}
	return model.NoPID
}

func (d *tracepointDecoder) AppendFlags(dst, payload []byte) []byte {
	return d.format.AppendFlags(dst, d.raw(payload))
}

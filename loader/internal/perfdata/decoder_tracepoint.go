package perfdata

import (
	"slices"

	"github.com/tracefin/tracefin/loader/internal/eventfmt"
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

func newTracepointDecoder(a *attr, code *locator, format *eventfmt.Format) *tracepointDecoder {
	own, chain, prefix := format.Fields(), &sampleDecoder{attr: a, code: code}, ""
	if slices.ContainsFunc(own, func(f model.Field) bool { return f.Name == "callchain" || f.Name == "stack" }) {
		prefix = "perf_"
	}
	chain.addChain(prefix)
	return &tracepointDecoder{attr: a, order: code.order, format: format, chain: chain, fields: slices.Concat(own, chain.fields), own: len(own)}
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

func (d *tracepointDecoder) AppendFlags(dst, payload []byte) []byte {
	return d.format.AppendFlags(dst, d.raw(payload))
}

package tracedat

import "github.com/tracefin/tracefin/model"

// unknownDecoder shows a record whose format the file lacks.
type unknownDecoder struct {
	bigEndian bool
}

func (*unknownDecoder) Fields() []model.Field {
	return []model.Field{{Name: "id", Type: "u16"}, {Name: "data", Type: "u8[]"}}
}

func (d *unknownDecoder) Value(payload []byte, field int) model.Value {
	if field == 0 {
		return model.ArrayValue(payload, model.Element{Kind: model.KindUint, Size: 2, BigEndian: d.bigEndian}).Index(0)
	}
	return model.ArrayValue(payload, model.Element{Kind: model.KindUint, Size: 1})
}

func (d *unknownDecoder) AppendText(dst, payload []byte) []byte {
	return model.AppendRawFields(dst, d, payload)
}

func (*unknownDecoder) AppendFlags(dst, _ []byte) []byte { return dst }

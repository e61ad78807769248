package model_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
)

func TestValuesAsText(t *testing.T) {
	data := []byte{0xff, 0xfe, 0x00, 0x01, 0x09}
	for want, value := range map[string]model.Value{
		"":                     {},
		"-3":                   model.IntValue(-3),
		"18446744073709551615": model.UintValue(1<<64 - 1),
		"0xff":                 model.AddressValue(255),
		"a\xff":                model.TextValue([]byte("a\xff")),
		"{-257,256}":           model.ArrayValue(data, model.Element{Kind: model.KindInt, Size: 2}),
		"{65534,1}":            model.ArrayValue(data, model.Element{Kind: model.KindUint, Size: 2, BigEndian: true}),
		"{0x100feff}":          model.ArrayValue(data, model.Element{Kind: model.KindAddress, Size: 4}),
		"{-1,-2,0,1,9}":        model.ArrayValue(data, model.Element{Kind: model.KindInt}),
		"{}":                   model.ArrayValue(data, model.Element{Kind: model.KindInt, Size: 200}),
	} {
		assert.Equal(t, want, value.String())
	}
}

func TestIndexOutsideAnArray(t *testing.T) {
	array := model.ArrayValue([]byte{1}, model.Element{Kind: model.KindUint, Size: 1})
	for _, value := range []model.Value{array.Index(-1), array.Index(1), model.TextValue([]byte("a")).Index(0)} {
		assert.Equal(t, model.KindNone, value.Kind())
	}
}

func TestLoss(t *testing.T) {
	for count, want := range map[uint64][2]string{
		0: {"an unknown number of events lost", ""}, 1: {"1 event lost", "count=1"}, 1 << 32: {"4294967296 events lost", "count=4294967296"},
	} {
		loss := model.Loss(5, 1, count)
		assert.True(t, loss.IsLoss())
		assert.Equal(t, want, [2]string{loss.Text(), string(model.AppendRawFields(nil, loss.Type.Decoder, loss.Payload))})
		assert.Equal(t, count, loss.Field("count").Uint())
		assert.Equal(t, model.KindNone, loss.Field("other").Kind())
	}
}

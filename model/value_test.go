package model_test

import (
	"math"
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

func TestFloats(t *testing.T) {
	singles := model.ArrayValue([]byte{0x3d, 0xcc, 0xcc, 0xcd, 0xff, 0x80, 0, 0}, model.Element{Kind: model.KindFloat, Size: 4, BigEndian: true})
	assert.Equal(t, "{0.1,-Inf}", singles.String())
	assert.True(t, singles.Index(0).IsFinite())
	assert.False(t, singles.Index(1).IsFinite())
	assert.False(t, model.FloatValue(math.NaN()).IsFinite())
	assert.Equal(t, "{1.5}", model.ArrayValue([]byte{6: 0xf8, 7: 0x3f}, model.Element{Kind: model.KindFloat, Size: 8}).String())
	assert.Equal(t, []float64{2.5, -3, 1 << 63, 0}, []float64{
		model.FloatValue(2.5).Float(), model.IntValue(-3).Float(), model.UintValue(1 << 63).Float(), singles.Float(),
	})
	assert.Zero(t, model.FloatValue(2.5).Int())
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

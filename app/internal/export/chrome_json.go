package export

import (
	"math"
	"strconv"

	"github.com/tracefin/tracefin/internal/escape"
	"github.com/tracefin/tracefin/model"
)

// The JSON is written out because encoding/json would cost several times the
// decoding of an event, and has only floats for the times.

func appendHead(dst []byte, phase byte, t track, name string) []byte {
	dst = append(append(append(dst, ",\n"+`{"ph":"`...), phase), `","pid":`...)
	dst = strconv.AppendInt(append(strconv.AppendInt(dst, int64(t.pid), 10), `,"tid":`...), int64(t.tid), 10)
	return escape.JSON(append(dst, `,"name":`...), name)
}

func appendMicroseconds(dst []byte, t model.Time) []byte {
	size := uint64(t)
	if t < 0 {
		dst, size = append(dst, '-'), -size
	}
	return append(strconv.AppendUint(dst, size/1000, 10), '.', byte('0'+size/100%10), byte('0'+size/10%10), byte('0'+size%10))
}

// appendDuration allows for Perfetto, which multiplies a float and then cuts off
// its fraction. Where that would lose a nanosecond, it writes the next float up.
func appendDuration(dst []byte, d model.Time) []byte {
	if microseconds := float64(d) / 1000; d < exactTimes && model.Time(microseconds*1000) < d {
		return strconv.AppendFloat(dst, math.Nextafter(microseconds, math.Inf(1)), 'f', -1, 64)
	}
	return appendMicroseconds(dst, d)
}

// appendValue quotes an address, a number that a float would round, NaN and the infinities.
func appendValue(dst []byte, value model.Value) []byte {
	const exact = 1 << 53
	switch kind := value.Kind(); {
	case kind == model.KindText:
		return escape.JSON(dst, value.Bytes())
	case kind == model.KindArray:
		dst = append(dst, '[')
		for i := range value.Len() {
			dst = appendValue(append(dst, ","[:min(i, 1)]...), value.Index(i))
		}
		return append(dst, ']')
	case kind == model.KindInt && -exact <= value.Int() && value.Int() <= exact, kind == model.KindUint && value.Uint() <= exact, value.IsFinite():
		return value.Append(dst)
	default:
		return append(value.Append(append(dst, '"')), '"')
	}
}

package export

import (
	"github.com/parquet-go/parquet-go"

	"github.com/tracefin/tracefin/model"
)

// shape is the kinds of value that a field has had.
type shape uint8

const (
	hasSigned shape = 1 << iota
	hasNegative
	hasUnsigned
	// hasHuge is for a number that is too large to be signed.
	hasHuge
	hasFloat
	hasText
	hasArray
	hasScalar
)

func (s *shape) admit(value model.Value) {
	switch value.Kind() {
	case model.KindNone:
	case model.KindArray:
		*s |= hasArray
		for i := range value.Len() {
			*s |= shapeOf(value.Index(i))
		}
	default:
		*s |= hasScalar | shapeOf(value)
	}
}

func shapeOf(value model.Value) shape {
	switch kind, topBit := value.Kind(), value.Int() < 0; {
	case kind == model.KindInt && topBit:
		return hasSigned | hasNegative
	case kind == model.KindInt:
		return hasSigned
	case kind == model.KindFloat:
		return hasFloat
	case kind != model.KindUint && kind != model.KindAddress:
		return hasText
	case topBit:
		return hasUnsigned | hasHuge
	default:
		return hasUnsigned
	}
}

func (s shape) has(all shape) bool { return s&all == all }

// isText reports whether only text can hold all the values.
func (s shape) isText() bool {
	return s.has(hasText) || s.has(hasNegative|hasHuge) || s.has(hasArray|hasScalar) ||
		s.has(hasFloat|hasSigned) || s.has(hasFloat|hasUnsigned)
}

func (s shape) node() parquet.Node {
	node := parquet.Uint(64)
	if s.has(hasSigned) && !s.has(hasHuge) {
		node = parquet.Int(64)
	}
	if s.has(hasFloat) {
		node = parquet.Leaf(parquet.DoubleType)
	}
	if s.isText() {
		node = plainString()
	} else if s.has(hasArray) {
		node = parquet.List(node)
	}
	return parquet.Optional(node)
}

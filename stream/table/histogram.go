package table

import (
	"context"
	"math"
	"math/bits"
	"slices"
)

// Bucket is one bar of a histogram.
type Bucket struct {
	// Key is its group's, as [Group.Key].
	Key []int64
	// From and Under are cells of the column's type: the least value that it takes,
	// and the least above those. They stop at the ends of the type's range.
	From, Under int64
	Count       int64
	// Where passes the rows in its range, of any group.
	Where Predicate
}

// Histogram counts the values of a column by powers of two: from 0 to under one unit,
// from one to under two, from two to under four, and likewise below zero. A float
// column has no unit, and goes on halving. The buckets run from the least value's to
// the greatest's, the empty ones too, except for those between floats and zero.
// Given columns to group by, it returns one group's buckets after another's.
func Histogram(ctx context.Context, from Source, column int, unit int64, by ...int) ([]Bucket, error) {
	var s scale = intScale(max(unit, 1))
	isFloat := from.Schema().Columns[column].Type == Float
	if isFloat {
		s = floatScale{}
	}
	bucketOf := func() func(Row) int64 {
		r := numberReader(from.Schema(), column)
		return func(row Row) int64 {
			if n := r.cell(row); n != Null {
				return s.bucket(n)
			}
			return Null
		}
	}
	with, numbers := Extend(from, Column{Hidden: true, Compute: bucketOf})
	groups, err := GroupBy(ctx, with, Grouping{By: append(slices.Clip(by), numbers)})
	var (
		buckets []Bucket
		last    int64
	)
	add := func(key []int64, number, count int64) {
		buckets = append(buckets, Bucket{Key: key, From: s.start(number), Under: s.start(number + 1), Count: count, Where: func() func(Row) bool {
			of := bucketOf()
			return func(row Row) bool { return of(row) == number }
		}})
	}
	for _, g := range groups {
		key, number := g.Key[:len(by)], g.Key[len(by)]
		if number == Null {
			continue
		}
		if len(buckets) > 0 && slices.Equal(buckets[len(buckets)-1].Key, key) && (!isFloat || last*number > 0) {
			for last++; last < number; last++ {
				add(key, last, 0)
			}
		}
		last = number
		add(key, number, g.Count)
	}
	return buckets, err
}

// scale numbers the buckets. Bucket 0 starts at zero.
type scale interface {
	// bucket takes what a [numberReader] gives, and start returns a cell.
	bucket(n int64) int64
	start(bucket int64) int64
}

// intScale is the unit.
type intScale int64

func (s intScale) bucket(n int64) int64 {
	if n < 0 {
		return ^s.bucket(^n)
	}
	return int64(bits.Len64(uint64(n) / uint64(s)))
}

func (s intScale) start(bucket int64) int64 {
	switch {
	case bucket < 0:
		return -s.start(-bucket)
	case bucket == 0:
		return 0
	case int64(bits.Len64(uint64(s)))+bucket > 64:
		return math.MaxInt64
	default:
		return int64(s) << (bucket - 1)
	}
}

// floatScale goes by the bits of the exponent.
type floatScale struct{}

func (floatScale) bucket(n int64) int64 { return n >> 52 }

func (floatScale) start(bucket int64) int64 { return cellOfNumber(Float, min(bucket, 0x7ff)<<52) }

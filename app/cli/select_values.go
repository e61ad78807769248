package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// admits returns what tells whether a number is in a list, however long. An empty list admits all.
func admits[Number int | model.PID](list []Number) func(Number) bool {
	sorted := slices.Sorted(slices.Values(list))
	return func(n Number) bool {
		_, found := slices.BinarySearch(sorted, n)
		return found || len(sorted) == 0
	}
}

func (f *selectFlags) parseSpan(unit model.Unit) error {
	span := model.AllTime()
	if f.from != "" {
		from, err := parseTime(unit, f.from)
		if err != nil {
			return fmt.Errorf("--from: %w", err)
		}
		span.First = from.First
	}
	if f.to != "" {
		to, err := parseTime(unit, f.to)
		if err != nil {
			return fmt.Errorf("--to: %w", err)
		}
		span.Last = to.Last
	}
	if span.Empty() {
		return fmt.Errorf("--from %s is after --to %s", f.from, f.to)
	}
	f.Span = &span
	return nil
}

// parseTime returns the times that a text stands for. With six decimals it is
// as a report prints it, and stands for every time that is rounded to it.
func parseTime(unit model.Unit, text string) (model.Span, error) {
	const printedDecimals, half = 6, 500
	t, err := unit.Parse(text)
	if _, fraction, _ := strings.Cut(text, "."); err != nil || len(fraction) != printedDecimals {
		return model.Span{First: t, Last: t}, err
	}
	// Halves are rounded away from zero.
	span := model.Span{First: t.Add(1 - half), Last: t.Add(half - 1)}
	if t > 0 {
		span.First = t.Add(-half)
	} else if t < 0 {
		span.Last = t.Add(half)
	}
	return span, nil
}

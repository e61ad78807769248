package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// appendList reads numbers and ranges, such as "0,2-3".
func appendList[Number int | model.PID](numbers []Number, list string) ([]Number, error) {
	const most = 1 << 22 // No kernel has more pids.
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(strings.TrimSpace(item), "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 31)
		last, lastErr := strconv.ParseUint(to, 10, 31)
		if firstErr != nil || lastErr != nil || last < first {
			return nil, fmt.Errorf("%q is not a number or a range such as 2-3", item)
		}
		if uint64(len(numbers))+last-first >= most {
			return nil, fmt.Errorf("the list has more than %d numbers", most)
		}
		for n := first; n <= last; n++ {
			numbers = append(numbers, Number(n))
		}
	}
	return numbers, nil
}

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

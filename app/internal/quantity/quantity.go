// Package quantity reads the lists and sizes that users type, on the command line and in the window alike.
package quantity

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/model"
)

// AppendList reads numbers and ranges, such as "0,2-3".
func AppendList[Number int | model.PID](numbers []Number, list string) ([]Number, error) {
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

var size = regexp.MustCompile(`(?i)^([\d.]+) ?(?:([kmgt])i?)?(b?)$`)

// BufferSize returns bytes. Units are powers of two, and a bare number is KiB, as for trace-cmd.
func BufferSize(text string) (int64, error) {
	if match := size.FindStringSubmatch(text); match != nil {
		unit := cmp.Or(match[2], "k") + "i"
		if match[2] == "" && match[3] != "" {
			unit = "b"
		}
		if bytes, err := humanize.ParseBytes(match[1] + unit); err == nil && bytes > 0 && bytes <= math.MaxInt64 {
			return int64(bytes), nil
		}
	}
	return 0, errors.New("it is not a size such as 512K or 8M")
}

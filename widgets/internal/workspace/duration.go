package workspace

import (
	"errors"
	"math/big"
	"regexp"
	"strings"

	"github.com/tracefin/tracefin/model"
)

var timeText = regexp.MustCompile(`^([+-]?(?:\d+\.?\d*|\.\d+))(ns|us|µs|μs|ms|s|ticks?)?$`)

// ParseTime reads a time or an offset as people type it or the window shows it:
// "102.500 001", "-1.5 ms", "200us". A bare number is seconds, or ticks on a
// clock that counts them.
func ParseTime(text string, unit model.Unit) (model.Time, error) {
	match := timeText.FindStringSubmatch(strings.NewReplacer(" ", "", "\t", "", "−", "-").Replace(text))
	if match == nil || match[2] != "" && strings.HasPrefix(match[2], "tick") != (unit == model.Ticks) {
		if unit == model.Ticks {
			return 0, errors.New("type a whole number of ticks")
		}
		return 0, errors.New("type seconds, or a number with ms, us or ns")
	}
	scale := map[string]int64{"s": 1e9, "ms": 1e6, "us": 1e3, "µs": 1e3, "μs": 1e3}[match[2]]
	if match[2] == "" && unit == model.Nanoseconds {
		scale = 1e9
	}
	value, _ := new(big.Rat).SetString(match[1])
	if value.Mul(value, big.NewRat(max(scale, 1), 1)); !value.IsInt() {
		return 0, errors.New("that is finer than the clock")
	}
	if !value.Num().IsInt64() {
		return 0, errors.New("that is out of range")
	}
	return model.Time(value.Num().Int64()), nil
}

//go:build linux

package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// quantity is something measured, of which less is better.
type quantity interface {
	fmt.Stringer
	amount() float64
}

type (
	duration   time.Duration
	byteCount  int64
	blockCount int
)

func (d duration) amount() float64   { return float64(d) }
func (n byteCount) amount() float64  { return float64(n) }
func (n blockCount) amount() float64 { return float64(n) }

func (d duration) String() string {
	if t := time.Duration(d); t >= time.Second {
		return fmt.Sprintf("%.2f s", t.Seconds())
	}
	if milliseconds := d.amount() / 1e6; milliseconds < 100 {
		return fmt.Sprintf("%.1f ms", milliseconds)
	}
	return fmt.Sprintf("%.0f ms", d.amount()/1e6)
}

func (n byteCount) String() string  { return humanize.Comma(int64(n>>20)) + " MiB" }
func (n blockCount) String() string { return humanize.Comma(int64(n)) + " blocks" }

// target bounds the ratio of ours to a baseline. The zero target only informs.
type target struct {
	atMost, fasterBy float64
}

func atMost(ratio float64) target    { return target{atMost: ratio} }
func fasterBy(factor float64) target { return target{fasterBy: factor} }

// row is one line of the table.
type row struct {
	work           string
	ours, baseline quantity
	// against names the baseline.
	against string
	target  target
	// err is why ours or the baseline could not be measured.
	err error
	// wrong is how a result differs from what it must be.
	wrong error
}

// agree returns an error for [row.wrong] if two counts differ.
func agree(what string, ours, theirs int64) error {
	if ours != theirs {
		return fmt.Errorf("%s: %d against %d", what, ours, theirs)
	}
	return nil
}

// atLeast is [agree] for a count that has only a lower bound.
func atLeast(what string, ours, least int64) error {
	if ours < least {
		return fmt.Errorf("%s: %d, and not at least %d", what, ours, least)
	}
	return nil
}

func (r row) failed() bool {
	if r.err != nil {
		return !errors.Is(r.err, errSkipped)
	}
	return r.wrong != nil
}

func (r row) markdown() string {
	var ours, baseline, ratio, goal, result string
	if r.ours != nil {
		ours = r.ours.String()
	}
	if r.target.fasterBy > 0 {
		goal = fmt.Sprintf("≥ %gx faster", r.target.fasterBy)
	} else if r.target.atMost > 0 {
		goal = fmt.Sprintf("≤ %gx", r.target.atMost)
	}
	if r.err == nil && r.baseline != nil {
		baseline = r.against + ": " + r.baseline.String()
		ratio, result = r.judge()
	}
	switch {
	case errors.Is(r.err, errSkipped):
		result = r.err.Error()
	case r.err != nil:
		result = "**failed**: " + r.err.Error()
	case r.wrong != nil:
		result = "**wrong**: " + r.wrong.Error()
	}
	cells := []string{r.work, ours, baseline, ratio, goal, result}
	for i, cell := range cells {
		cells[i] = strings.NewReplacer("|", `\|`, "\n", "; ").Replace(cell)
	}
	return "| " + strings.Join(cells, " | ") + " |"
}

func (r row) judge() (ratio, result string) {
	share := r.ours.amount() / r.baseline.amount()
	met := share <= r.target.atMost
	if ratio = fmt.Sprintf("%.2fx", share); r.target.fasterBy > 0 {
		ratio, met = fmt.Sprintf("%.1fx faster", 1/share), 1/share >= r.target.fasterBy
	}
	switch {
	case r.target == target{}:
		return ratio, ""
	case met:
		return ratio, "met"
	default:
		return ratio, "**missed**"
	}
}

func markdownTable(rows []row) string {
	var text strings.Builder
	text.WriteString("| work | ours | peer or baseline | ratio | target | result |\n|---|--:|---|--:|---|---|\n")
	for _, r := range rows {
		text.WriteString(r.markdown() + "\n")
	}
	return text.String()
}

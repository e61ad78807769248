package capture

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Summary tells how much has been recorded and lost.
func (s Status) Summary() string {
	text := fmt.Sprintf("%s %s in %.1f s, %s lost", withCommas(s.Events),
		english.PluralWord(int(min(s.Events, 2)), "event", ""), s.Elapsed.Seconds(), withCommas(s.Lost))
	if s.Snapshots > 0 {
		text += ", " + english.Plural(s.Snapshots, "snapshot", "")
	}
	return text
}

// Progress adds the rate since an earlier status, the buffers' fill, and the bytes written.
func (s Status) Progress(before Status, bytes int64) string {
	var rate float64
	if s.Elapsed > before.Elapsed && s.Events > before.Events {
		rate = float64(s.Events-before.Events) / (s.Elapsed - before.Elapsed).Seconds()
	}
	return fmt.Sprintf("%s, %s/s, buffer %.0f%%, %s", s.Summary(), withCommas(uint64(rate)), 100*s.Fill, humanize.IBytes(uint64(bytes)))
}

func withCommas(n uint64) string { return humanize.Comma(int64(min(n, math.MaxInt64))) }

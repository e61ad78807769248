package ftracetext

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// line is the start of one event.
type line struct {
	time model.Time
	unit model.Unit
	// relative is set where the time counts from the start of the buffer.
	relative bool
	cpu      int
	pid      model.PID
	// comm may be cut short.
	comm, flags string
	// body is the rest of the line. In the graph layout it follows the duration.
	body     string
	graph    bool
	duration string
}

// The layouts that a latency tracer prints in, by its options. A name can hold
// anything, so each anchors on the pid, the CPU and the time.
var layouts = [...]*regexp.Regexp{
	// "  <idle>-0    1dNh4.   30us+: text"
	regexp.MustCompile(`^\s*(?P<comm>.{0,16}?)-(?P<pid>\d+) +(?P<cpu>\d+)(?P<flags>[^\d\s]\S{3,7}) +(?:(?P<us>\d+)us.|(?P<ticks>\d+)): ?`),
	// display-graph: "  3 us |  0)  <idle>-0  | dNh5. |  1.2 us  |  call();"
	regexp.MustCompile(`^\s*(?:(?P<us>\d+) us|(?P<seconds>\d+\.\d+)) \|\s+(?P<cpu>\d+)\)\s+(?P<comm>.{0,16}?)-(?P<pid>\d+)\s*\|` +
		`(?:\s+(?P<flags>[^\d\s|=<]\S{3,7})\s*\|)?(?P<duration>[^|]*)\|`),
	// verbose: "  bash  12  1 0 00000001 00000002 [1d0] 0.030ms (+0.001ms): text"
	regexp.MustCompile(`^\s*(?P<comm>.{0,16}?) +(?P<pid>\d+) +(?P<cpu>\d+) \d+ [\da-f]{8} [\da-f]{8,} \[[\da-f]+\] ` +
		`(?:(?P<ms>\d+\.\d{3})ms|(?P<ticks>\d+)) \(\+[\d.]+(?:ms)?\): `),
	// nolatency-format: "  bash-12  [001] d.h1.  123.456789: text"
	regexp.MustCompile(`^\s*(?P<comm>.{0,16}?)-(?P<pid>\d+) +(?:\([\d -]+\) +)?\[(?P<cpu>\d+)\] +(?:(?P<flags>[^\d\s]\S{3,7}) +)?(?:(?P<seconds>\d+\.\d+)|(?P<ticks>\d+)): `),
}

func parseLine(text string) (line, bool) {
	// The start of a line is all that the layouts need, and bounds their work.
	const longestPrefix = 160
	for _, layout := range layouts {
		if match := layout.FindStringSubmatch(text[:min(len(text), longestPrefix)]); match != nil {
			l := line{body: text[len(match[0]):]}
			return l, l.setColumns(layout.SubexpNames(), match)
		}
	}
	return line{}, false
}

// setColumns reports whether every number is in range.
func (l *line) setColumns(names, values []string) bool {
	for i, value := range values {
		if value == "" {
			continue
		}
		var (
			n   int64
			err error
		)
		switch names[i] {
		case "comm":
			l.comm = value
		case "flags":
			l.flags = value
		case "duration":
			l.graph, l.duration = true, strings.TrimSpace(value)
		case "pid":
			n, err = strconv.ParseInt(value, 10, 32)
			l.pid = model.PID(n)
		case "cpu":
			n, err = strconv.ParseInt(value, 10, 17)
			l.cpu = int(n)
		case "us", "ms":
			n, err = strconv.ParseInt(strings.Replace(value, ".", "", 1), 10, 52)
			l.time, l.relative = model.Time(n*1000), true
		case "seconds":
			l.time, err = model.Nanoseconds.Parse(value)
		case "ticks":
			l.time, err = model.Ticks.Parse(value)
			l.unit = model.Ticks
		}
		if err != nil {
			return false
		}
	}
	return true
}

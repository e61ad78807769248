package perfdata

import (
	"path"
	"slices"
	"strings"

	"github.com/tracefin/tracefin/model"
)

// options is what only the command line tells of a recording.
type options struct {
	byCgroup bool
	// filtered holds the patterns of the events that a filter was given for.
	filtered []string
}

// parseOptions cannot tell where a workload's own words start, unless "--" leads them.
// Any that it takes for perf's only make it more careful.
func parseOptions(words []string) (o options) {
	// A filter is for all the events of the -e before it.
	const maxPatterns = 256
	var latest []string
	for i, word := range words {
		name, value, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(words) {
			value = words[i+1]
		}
		// Short options that take no value may lead one that does, as in "-age".
		short := ""
		if len(word) > 1 && word[0] == '-' {
			short = strings.TrimLeft(word[1:], "abdgiqsvBNPRTW")
		}
		switch {
		case word == "--":
			return o
		case name == "--event" || short == "e":
			latest = strings.Split(value, ",")
		case strings.HasPrefix(short, "e"):
			latest = strings.Split(short[1:], ",")
		case name == "--cgroup" || strings.HasPrefix(short, "G"):
			o.byCgroup = true
		case name == "--filter" || name == "--exclude-perf":
			if o.filtered = append(o.filtered, latest...); latest == nil || len(o.filtered) > maxPatterns {
				o.filtered = []string{"*"}
			}
		}
	}
	return o
}

func (o *options) filters(a *attr, t *model.EventType) bool {
	return slices.ContainsFunc(o.filtered, func(pattern string) bool {
		// Drop the braces of a group, and the settings and modifiers after a name.
		pattern, _, _ = strings.Cut(strings.TrimPrefix(pattern, "{"), "}")
		pattern, _, _ = strings.Cut(pattern, "/")
		parts, name := strings.Split(pattern, ":"), t.FullName()
		if a.kind == kindTracepoint {
			pattern = strings.Join(parts[:min(len(parts), 2)], ":")
		} else {
			pattern = parts[0]
			name, _, _ = strings.Cut(t.Name, ":")
		}
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

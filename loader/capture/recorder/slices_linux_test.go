package recorder

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyASliceThatRunsTooLongIsAReason(t *testing.T) {
	start := time.Now()
	for name, c := range map[string]struct {
		pattern string
		// reads holds what each read of the CPUs gives.
		reads [][]marker
		want  []string
	}{
		"short":          {reads: [][]marker{{{1, 7, "B|7|a\n"}, {101, 7, "E|7\n"}}}},
		"nested":         {reads: [][]marker{{{1, 7, "B|7|out"}, {50, 7, "B|7|in"}, {60, 7, "E"}, {102, 7, "E"}}}, want: []string{`the slice "out" of task 7 took 101ns`}},
		"by thread":      {reads: [][]marker{{{1, 7, "B|7|a"}, {90, 8, "B|7|b"}, {95, 7, "E"}, {150, 8, "E"}}}},
		"another name":   {pattern: "fr*", reads: [][]marker{{{1, 7, "B|7|a"}, {500, 7, "E"}, {501, 7, "B|7|frame"}, {700, 7, "E"}}}, want: []string{`the slice "frame" of task 7 took 199ns`}},
		"asynchronous":   {reads: [][]marker{{{1, 7, "S|7|a|1"}, {90, 7, "S|7|a|2"}, {150, 8, "F|7|a|2"}, {160, 9, "F|7|a|1"}}}, want: []string{`the slice "a" of task 7 took 159ns`}},
		"end read first": {reads: [][]marker{{{20, 7, "E"}}, {{10, 7, "B|7|a"}}}},
		"hung, once":     {reads: [][]marker{{{1, 7, "B|7|a"}}}, want: []string{`the slice "a" of task 7 has not ended after 1.0000001s`}},
	} {
		timer := sliceTimer{limit: 100, pattern: c.pattern}
		var got []string
		for i := range 8 {
			if i < len(c.reads) {
				timer.waiting = append(timer.waiting, c.reads[i]...)
			}
			if reason := timer.check(start.Add(time.Duration(i) * hungAfter / 2)); reason != "" {
				got = append(got, reason)
			}
		}
		assert.Equal(t, c.want, got, name)
	}
}

//go:build linux

package recorder

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tracefin/tracefin/internal/filtersyntax"
)

const (
	// hungAfter is how long past its limit a slice is waited for. A snapshot at its end
	// holds all of it, but one that hangs has none.
	hungAfter = time.Second
	// maxOpenSlices bounds what programs that never end theirs can cost.
	maxOpenSlices = 1 << 16
)

// marker is what a task wrote to trace_marker.
type marker struct {
	time uint64
	pid  int
	text string
}

// sliceTimer finds the marked slices that run too long. Programs begin one with
// B|TGID|NAME and end it with E, or from any thread with S|TGID|NAME|COOKIE and F.
type sliceTimer struct {
	limit time.Duration
	// pattern is empty for slices of any name.
	pattern string

	// stacks holds each thread's open slices, or under its text one that is asynchronous.
	stacks map[sliceKey][]openSlice
	open   int
	// waiting is the markers not yet taken. Those up to horizon can be: any earlier
	// one on another CPU was written before the latest read began.
	waiting []marker
	horizon uint64
}

type sliceKey struct {
	pid  int
	text string
}

type openSlice struct {
	marker
	seen time.Time
	// isTimed is false for one of another name, and for one that has had its snapshot.
	isTimed bool
}

// forget is for a loss, which may have held any slice's end.
func (s *sliceTimer) forget() { s.stacks, s.open, s.waiting = nil, 0, nil }

// check follows a read of every CPU, and returns why a snapshot is due, or "".
func (s *sliceTimer) check(now time.Time) (reason string) {
	slices.SortStableFunc(s.waiting, func(a, b marker) int { return cmp.Compare(a.time, b.time) })
	taken := 0
	for ; taken < len(s.waiting) && s.waiting[taken].time <= s.horizon; taken++ {
		reason = cmp.Or(s.take(s.waiting[taken], now), reason)
	}
	if s.waiting = slices.Delete(s.waiting, 0, taken); len(s.waiting) > 0 {
		s.horizon = s.waiting[len(s.waiting)-1].time
	}
	for _, stack := range s.stacks {
		for i := range stack {
			if open := &stack[i]; open.isTimed && now.Sub(open.seen) > s.limit+hungAfter {
				open.isTimed = false
				reason = fmt.Sprintf("the slice %q of task %d has not ended after %v", open.text, open.pid, s.limit+hungAfter)
			}
		}
	}
	return reason
}

func (s *sliceTimer) take(m marker, now time.Time) (reason string) {
	kind, rest, _ := strings.Cut(strings.TrimRight(m.text, "\n"), "|")
	_, name, _ := strings.Cut(rest, "|")
	key := sliceKey{pid: m.pid}
	if kind == "S" || kind == "F" {
		key, name = sliceKey{text: rest}, name[:max(strings.LastIndexByte(name, '|'), 0)]
	}
	switch stack := s.stacks[key]; {
	case kind == "B" || kind == "S":
		if s.stacks == nil || s.open == maxOpenSlices {
			s.stacks, s.open, stack = map[sliceKey][]openSlice{}, 0, nil
		}
		m.text = name
		s.stacks[key] = append(stack, openSlice{m, now, s.pattern == "" || filtersyntax.Glob(s.pattern, name)})
		s.open++
	case (kind == "E" || kind == "F") && len(stack) > 0:
		begun := stack[len(stack)-1]
		if s.stacks[key], s.open = stack[:len(stack)-1], s.open-1; len(stack) == 1 {
			delete(s.stacks, key)
		}
		if took := time.Duration(m.time - begun.time); begun.isTimed && took > s.limit {
			return fmt.Sprintf("the slice %q of task %d took %v", begun.text, begun.pid, took)
		}
	}
	return ""
}

// Package sweep cuts and corrupts a trace at seeded places, for tests, and compares
// what the loader still reads with the intact trace. Start with [File].
//
// An ordinary test run tries a few places. "make sweep" runs the tests that have
// Sweep in their names at hundreds.
package sweep

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Places returns how many places of a fixture are tried.
func Places() int {
	if n, err := strconv.Atoi(os.Getenv("SWEEP_PLACES")); err == nil && n > 0 {
		return n
	}
	return 4
}

// Fixture is an intact trace.
type Fixture struct {
	// Files holds the contents by relative path.
	Files map[string][]byte
	// Open is the relative path to open, or "" for the folder.
	Open string
	// Comparable clears what damage elsewhere may rightly change in an event, such
	// as a text that needs symbols. It may be nil.
	Comparable func(Event) Event
}

// File returns the fixture of a trace that is one file.
func File(data []byte) Fixture {
	return Fixture{Files: map[string][]byte{"trace": data}, Open: "trace"}
}

// With returns the fixture with other contents for one file.
func (f Fixture) With(file string, data []byte) Fixture {
	f.Files = maps.Clone(f.Files)
	f.Files[file] = data
	return f
}

// Outcome is the reading of a trace that was damaged in one place.
type Outcome struct {
	Reading
	// File was cut at Offset, or had Length bytes overwritten there.
	File           string
	Offset, Length int
	Intact         Reading
	// Missing events are only in the intact trace, and Invented ones only in the
	// damaged one. An event that changed is in both. All are as Comparable left them.
	Missing, Invented []Event
}

// Cuts ends one file early, in a subtest for each place. It requires that no event
// is invented, and leaves the rest to check: only a format knows what a cut spares.
func (f Fixture) Cuts(t *testing.T, check func(*testing.T, Outcome)) {
	t.Helper()
	f.sweep(t, "cut", func(data []byte, at int, _ *rand.Rand) ([]byte, int) { return data[:at], len(data) - at },
		func(t *testing.T, o Outcome) {
			require.Empty(t, o.Invented[:min(len(o.Invented), 3)], "%d events were invented", len(o.Invented))
			check(t, o)
		})
}

// Corruptions overwrites from 1 to 64 bytes of one file, in a subtest for each place.
func (f Fixture) Corruptions(t *testing.T, check func(*testing.T, Outcome)) {
	t.Helper()
	f.sweep(t, "corrupt", corrupt, check)
}

func corrupt(data []byte, at int, random *rand.Rand) (damaged []byte, length int) {
	damaged, length = slices.Clone(data), min(1<<random.IntN(7), len(data)-at)
	kind := random.IntN(4)
	for i := range length {
		damaged[at+i] = []byte{0, 0xff, byte(random.Uint32()), data[at+i] ^ 1<<random.IntN(8)}[kind]
	}
	return damaged, length
}

type harm func(data []byte, at int, random *rand.Rand) (damaged []byte, length int)

func (f Fixture) sweep(t *testing.T, verb string, do harm, check func(*testing.T, Outcome)) {
	t.Helper()
	intact := f.Read(t)
	require.NoError(t, intact.Refusal)
	require.Empty(t, intact.Damage)
	require.NotEmpty(t, intact.Events)
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(f.Files)), func(name string) bool { return len(f.Files[name]) == 0 })
	for i := range Places() {
		random := rand.New(rand.NewPCG(uint64(i), uint64(len(intact.Events))))
		o := Outcome{File: files[random.IntN(len(files))], Intact: intact}
		o.Offset = place(len(f.Files[o.File]), random)
		t.Run(fmt.Sprintf("%s %s at %d", verb, o.File, o.Offset), func(t *testing.T) {
			var damaged []byte
			damaged, o.Length = do(f.Files[o.File], o.Offset, random)
			o.Reading = f.With(o.File, damaged).Read(t)
			o.Missing, o.Invented = f.Without(intact.Events, o.Events), f.Without(o.Events, intact.Events)
			check(t, o)
		})
	}
}

// place favours the two ends of a file, where formats keep their headers.
func place(size int, random *rand.Rand) int {
	fromEnd := random.IntN(min(size, 1024))
	return []int{random.IntN(size), random.IntN(size), random.IntN(size), random.IntN(size), fromEnd, size - 1 - fromEnd}[random.IntN(6)]
}

// Without returns the events that have no equal among others, each of which matches once.
func (f Fixture) Without(events, others []Event) (rest []Event) {
	key, counts := f.Comparable, map[Event]int{}
	if key == nil {
		key = func(e Event) Event { return e }
	}
	for _, e := range others {
		counts[key(e)]++
	}
	for _, e := range events {
		e = key(e)
		if counts[e]--; counts[e] < 0 {
			rest = append(rest, e)
		}
	}
	return rest
}

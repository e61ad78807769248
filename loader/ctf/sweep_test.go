package ctf_test

import (
	"bytes"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/ctf"
	"github.com/tracefin/tracefin/loader/internal/sweep"
)

var packetMagic = []byte("\xc1\x1f\xfc\xc1")

func eachFixture(t *testing.T, try func(*testing.T, sweep.Fixture)) {
	names := []string{"ust-discarded", "ust-snapshots", "crash-wrapped"}
	if sweep.Places() > 10 {
		names = ctf.Recordings(t)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			// A task is worked out from other events, and a stream is named after all its folders.
			try(t, sweep.Fixture{Files: ctf.Recorded(t, name), Comparable: func(e sweep.Event) sweep.Event {
				return sweep.Event{Time: e.Time, Name: e.Name, Text: e.Text}
			}})
		})
	}
}

// touched returns the events of the packets that were damaged, read on their own.
func touched(t *testing.T, f sweep.Fixture, o sweep.Outcome) []sweep.Event {
	data, end := f.Files[o.File], o.Offset+o.Length
	start := bytes.LastIndex(data[:min(o.Offset+len(packetMagic), len(data))], packetMagic)
	if next := bytes.Index(data[end:], packetMagic); next >= 0 {
		data = data[:end+next]
	}
	metadata := f.Files[path.Join(path.Dir(o.File), "metadata")]
	alone := sweep.Fixture{Files: map[string][]byte{"metadata": metadata, "data": data[start:]}}.Read(t)
	require.False(t, alone.Complained())
	return alone.Events
}

func TestSweepOfCuts(t *testing.T) {
	eachFixture(t, func(t *testing.T, f sweep.Fixture) {
		f.Cuts(t, func(t *testing.T, o sweep.Outcome) {
			switch {
			case strings.HasSuffix(o.File, ".idx"):
				assert.False(t, o.Complained(), "%v", o.Damage)
				assert.Empty(t, o.Missing)
			case bytes.HasPrefix(f.Files[o.File], packetMagic):
				assert.Empty(t, f.Without(o.Missing, touched(t, f, o)))
				assert.True(t, o.Complained())
				assert.True(t, o.Offset < 100 || len(o.Marked) > 0, "no lane tells of %v", o.Damage)
			default:
				assert.True(t, o.Complained() || len(o.Missing) == 0)
			}
		})
	})
}

func TestSweepOfCorruptions(t *testing.T) {
	eachFixture(t, func(t *testing.T, f sweep.Fixture) {
		f.Corruptions(t, func(t *testing.T, o sweep.Outcome) {
			switch {
			case strings.HasSuffix(o.File, ".idx"):
				assert.Empty(t, o.Missing)
			case bytes.HasPrefix(f.Files[o.File], packetMagic):
				assert.Empty(t, f.Without(o.Missing, touched(t, f, o)))
			}
		})
	})
}

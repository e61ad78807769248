package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/loader/capture"
)

func TestTheStatusLineTellsTheRateAndMakesWayForNotes(t *testing.T) {
	before := capture.Status{Elapsed: time.Second, Events: 1000}
	now := capture.Status{Elapsed: 1500 * time.Millisecond, Events: 3000, Lost: 7, Fill: 0.25}
	assert.Equal(t, "starting", progressText(capture.Status{}, capture.Status{}, 0))
	assert.Equal(t, "3,000 events in 1.5 s, 7 lost, 4,000/s, buffer 25%, 2.0 MiB; Ctrl+C stops", progressText(before, now, 2<<20))

	var screen strings.Builder
	line := &statusLine{session: &session{Program: Program{Stderr: &screen}}, isShown: true}
	line.update(nil, "one")
	line.update([]string{"note"}, "two")
	line.update([]string{"note"}, "")
	assert.Equal(t, "|one|tracefin: note\n|two|", strings.ReplaceAll(screen.String(), "\r\x1b[K", "|"))
}

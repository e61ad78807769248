package extract

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

func TestReasonsOfOtherProcessors(t *testing.T) {
	for text, want := range map[string]string{
		"reason EPT_VIOLATION rip 0x10 info 0 0":         "EPT_VIOLATION",
		"vcpu 0 reason PF excp rip 0x10":                 "PF excp",
		"TRAP: HSR_EC: 0x0016 (HVC64), PC: 0x0000000010": "HVC64",
		"IRQ: HSR_EC: 0x0000 (UNKNOWN), PC: 0x00000010":  "IRQ",
	} {
		require.Equal(t, want, reasonIn(text, model.Value{}))
	}
}

func TestOpenHarmonysMarkers(t *testing.T) {
	for line, want := range map[string]marker{
		"B|40|H:draw a frame|M62|key=value": {letter: 'B', pid: 40, name: []byte("H:draw a frame")},
		"B|40|H:step 2":                     {letter: 'B', pid: 40, name: []byte("H:step 2")},
		"E|40|M62":                          {letter: 'E', pid: 40},
		"C|40|H:pending 3":                  {letter: 'C', pid: 40, name: []byte("H:pending"), level: 3},
		"C|40|H:pending|3|M62":              {letter: 'C', pid: 40, name: []byte("H:pending"), level: 3},
		"S|40|H:load|1001|M62|disk|size=7":  {letter: 'S', pid: 40, name: []byte("H:load"), cookie: 1001},
		"F|40|H:load 1001":                  {letter: 'F', pid: 40, name: []byte("H:load"), cookie: 1001},
	} {
		got, ok := parseMarker([]byte(line))
		assert.True(t, ok, line)
		assert.Equal(t, want, got, line)
	}
}

func FuzzParseMarker(f *testing.F) {
	for _, line := range []string{"B|1|a", "E", "E|1|a", "C|1|a|b|1.5|gfx", "S|1|a|7", "G|4|gpu|draw|7", "H|4|gpu|7", "N|4|gpu|flip", "C|4|H:a 3"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if m, ok := parseMarker([]byte(text)); ok {
			require.Equal(t, text[0], m.letter)
			require.Contains(t, text, string(m.name))
			require.False(t, math.IsNaN(m.level))
			require.Less(t, int(m.letter), len(markerKinds))
		}
	})
}

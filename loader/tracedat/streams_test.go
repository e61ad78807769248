package tracedat_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/model"
)

func TestSavedTaskNamesMayHoldAnything(t *testing.T) {
	const cmdlines = "stray\n1 Web Content\n2  lead\n3 trail \n4 \n5 new\nline\n6 12345\n7 \xff\xfe\n8 a\n9\n99999999999 overflow\n10 last\x00"
	want := map[model.PID]string{1: "Web Content", 2: " lead", 3: "trail ", 4: "", 5: "new\nline", 6: "12345", 7: "\xff\xfe", 8: "a\n9", 10: "last"}
	synthetic{cmdlines: cmdlines}.inBothVersions(t, func(t *testing.T, top opened) {
		got := map[model.PID]string{}
		for _, pid := range top.Tasks.PIDs() {
			got[pid] = top.Tasks.Name(pid, 0)
		}
		assert.Equal(t, want, got)
	})
}

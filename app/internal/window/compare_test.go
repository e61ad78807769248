package window

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALaterRunIsComparedInTheSameTab(t *testing.T) {
	later, err := filepath.Abs(testdata + "diff/rerun.dat")
	require.NoError(t, err)
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(testdata + "diff/before.dat")
		d.choose("Compare with a Later Run…")
		d.Enter(later)
		d.Sees("before.dat before, rerun.dat after", "No significant change")
		assert.Len(t, d.w.tabs, 1)
	})
}

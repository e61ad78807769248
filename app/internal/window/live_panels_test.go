package window

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/live/capturetest"
	"github.com/tracefin/tracefin/plugins/builtin"
)

var flameHeading = regexp.MustCompile(`Time off the CPU: .*`)

func TestThePanelsAnswerDuringACaptureAndEndAsForItsFile(t *testing.T) {
	const path = testdata + "planted/inversion.plain.dat"
	atDesk(t, func(t *testing.T, d *desk) {
		// answers returns what each panel copies, or for the flame graph says.
		answers := func() map[string]string {
			all := map[string]string{}
			for _, key := range []string{"Ctrl+J", "Ctrl+4", "Ctrl+1"} {
				d.App.Clipboard().SetContent("")
				d.Press(key, "Ctrl+C")
				all[key] = d.Clipboard()
			}
			d.Press("Ctrl+5")
			all["flame"] = flameHeading.FindString(d.Text())
			return all
		}
		d.w.SetPlugins(builtin.All())
		d.openFiles(path)
		whole := answers()
		d.Press("Ctrl+W")

		fake, err := capturetest.New(path, 3)
		require.NoError(t, err)
		d.w.recorder = fake
		d.Press("Ctrl+N", "Ctrl+Shift+R")
		d.Tap("Side by side", "Events alone")
		answers()
		fake.Round()
		d.Wait(time.Second)
		for key, sofar := range answers() {
			assert.NotContains(t, sofar, "No rows", key)
			assert.NotEmpty(t, sofar, key)
			assert.NotEqual(t, whole[key], sofar, key)
		}
		d.Sees("So far: the capture goes on.")
		d.Press("Ctrl+6")
		d.Type("SELECT count(*) > 10 AS some FROM wait")
		d.Tap("Run")
		d.Sees("1 row", "So far")

		d.Press("Ctrl+4", "Ctrl+C")
		before := d.Clipboard()
		fake.Round()
		d.Wait(time.Second)
		d.Press("Ctrl+C")
		assert.Equal(t, before, d.Clipboard(), "the rows stay under their reader")
		d.Tap("Update")
		d.Press("Ctrl+C")
		assert.NotEqual(t, before, d.Clipboard())

		d.Press("Ctrl+2")
		fake.Finish(nil)
		d.Wait(time.Second)
		assert.Equal(t, whole, answers())
	})
}

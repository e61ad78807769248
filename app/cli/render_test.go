package cli_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func decodePNG(t *testing.T, data []byte) image.Image {
	t.Helper()
	img, err := png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	return img
}

// colourful counts the pixels that are far from grey, as the bars of tasks are.
func colourful(img image.Image) (pixels int) {
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			if r, g, b, _ := img.At(x, y).RGBA(); max(r, g, b)-min(r, g, b) > 0x3000 {
				pixels++
			}
		}
	}
	return pixels
}

func TestRenderDrawsTheTimesAskedFor(t *testing.T) {
	render := func(flags ...string) image.Image {
		return decodePNG(t, []byte(output(t, append([]string{"render", "--size", "500x300", "-o", "-", mono}, flags...)...)))
	}
	whole := render()
	assert.Equal(t, image.Pt(500, 300), whole.Bounds().Size())
	assert.Greater(t, colourful(whole), colourful(render("--from", "1", "--to", "2"))+500)
	assert.NotEqual(t, whole.At(499, 299), render("--dark").At(499, 299))
}

func TestRenderFitsItsHeightToTheLanes(t *testing.T) {
	assert.Equal(t, 1600, decodePNG(t, []byte(output(t, "render", "-o", "-", instances))).Bounds().Dx())
	assert.Contains(t, run(t, "render", "--size", "200x64", "-o", "-", instances).stderr, "do not fit")
}

func TestRenderReplacesAFileInOneStep(t *testing.T) {
	folder := t.TempDir()
	target, oldName, link := filepath.Join(folder, "out.png"), filepath.Join(folder, "old"), filepath.Join(folder, "link")
	require.NoError(t, os.WriteFile(target, []byte("old"), 0o600))
	require.NoError(t, os.Link(target, oldName))
	require.NoError(t, os.Symlink(target, link))
	assert.Equal(t, 1, run(t, "render", "-o", link, "missing.dat").status)
	assert.Equal(t, "old", string(read(t, target)))

	assert.Empty(t, output(t, "render", "--size", "200x300", "-o", link, mono))
	assert.Equal(t, 200, decodePNG(t, read(t, target)).Bounds().Dx())
	assert.Equal(t, "old", string(read(t, oldName)), "the old file is replaced, not written into")
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, left, 3)
}

func TestRenderRefusesToOverwriteTheTrace(t *testing.T) {
	trace, link := filepath.Join(t.TempDir(), "trace.dat"), filepath.Join(t.TempDir(), "link.png")
	require.NoError(t, os.WriteFile(trace, read(t, mono), 0o600))
	require.NoError(t, os.Symlink(trace, link))
	for _, out := range []string{trace, link} {
		got := run(t, "render", "-o", out, trace)
		assert.Equal(t, 2, got.status)
		assert.Contains(t, got.stderr, "would replace the trace")
	}
	assert.Equal(t, read(t, mono), read(t, trace))
}

func TestRenderDrawsNoBarAcrossAContradiction(t *testing.T) {
	const lines = `a-10 [000] d..2. 0.900000: sched_switch: prev_comm=a prev_pid=10 prev_prio=120 prev_state=S ==> next_comm=b next_pid=20 next_prio=120
b-20 [000] d..2. 1.000000: sched_wakeup: comm=c pid=30 prio=120 target_cpu=000
b-20 [000] d..2. 3.000000: sched_wakeup: comm=c pid=%d prio=120 target_cpu=000
b-20 [000] d..2. 3.000010: sched_switch: prev_comm=b prev_pid=20 prev_prio=120 prev_state=S ==> next_comm=c next_pid=30 next_prio=120
`
	bars := func(wokenLast int) int {
		trace := filepath.Join(t.TempDir(), "trace.txt")
		require.NoError(t, os.WriteFile(trace, fmt.Appendf(nil, lines, wokenLast), 0o600))
		return colourful(decodePNG(t, []byte(output(t, "render", "--size", "600x200", "-o", "-", trace))))
	}
	assert.Less(t, bars(30), bars(31)/4, "a task that is woken twice has run in between")
}

func TestACutThatKeepsEverySwitchKeepsItsBars(t *testing.T) {
	cut := filepath.Join(t.TempDir(), "cut.dat")
	output(t, "export", "--event", "sched_switch", "-o", cut, hog)
	bars := func(trace string) int {
		return colourful(decodePNG(t, []byte(output(t, "render", "--size", "600x200", "-o", "-", trace))))
	}
	assert.InEpsilon(t, bars(hog), bars(cut), 0.2)
	assert.Regexp(t, `A filter hides events of irq:softirq_entry, .* other types, so`, output(t, "findings", cut))
}

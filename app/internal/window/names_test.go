package window

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/builtin"
)

func TestOddNamesBreakNothing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse such names for files")
	}
	const odd = "a\x1b[2J\u202e\xff\x07"
	task, marker := odd+strings.Repeat("W", 500), odd+strings.Repeat("M", 2000)
	var text strings.Builder
	for i, event := range []string{
		"sched_switch: prev_comm=" + task + " prev_pid=12 prev_prio=120 prev_state=S ==> next_comm=" + task + " next_pid=13 next_prio=120",
		"tracing_mark_write: B|12|" + marker, "tracing_mark_write: C|12|" + marker + "|5", "tracing_mark_write: E|12",
	} {
		fmt.Fprintf(&text, "%s-12      [001] d..2.     5.00000%d: %s\n", odd, i, event)
	}
	atDesk(t, func(t *testing.T, d *desk) {
		size := d.Window.Canvas().Size()
		check := func(where string) {
			for line := range strings.Lines(d.Text() + "\n" + d.Window.Title()) {
				line = strings.TrimSuffix(line, "\n")
				assert.True(t, model.Printable(line) == line, "%s: %.80q", where, line)
			}
			assert.Less(t, d.Window.Content().MinSize().Width, size.Width, where)
			if d.HasDialog() {
				for _, object := range testuser.All[*fyne.Container](d.User) {
					assert.LessOrEqual(t, object.MinSize().Width, size.Width, where)
				}
				d.Press("Escape")
			}
		}
		folder, name := t.TempDir(), odd+"\n"+strings.Repeat("F", 200)
		path := writeFile(t, filepath.Join(folder, name+".txt"), []byte(text.String()))
		d.w.SetPlugins(builtin.All())
		d.openFiles(path + "x")
		check("an error")
		d.openFiles(path, tiny)
		require.NotNil(t, d.w.current, d.Text())
		d.answer("Ctrl+L", "common_pid == 12")
		d.Sees("4 of 13 events")
		for _, key := range []string{"Home", "Down", "T", ".", "Shift+O", "Ctrl+K", "Ctrl+T", "Ctrl+B", "Ctrl+D", "Ctrl+J", "Ctrl+R", "Ctrl+S"} {
			d.Press(key)
			check(key)
		}
		for _, item := range []string{"Plugin Lanes…", "Change a Filter…", "Pin, Move or Remove a Lane…", "Arrange or Shift a Stream…"} {
			d.choose(item)
			check(item)
		}
		d.Press("Ctrl+Shift+S", "Return")
		check("a picture")
		assert.FileExists(t, filepath.Join(folder, name+".png"))
		d.Press("Ctrl+W")
		check("the start page")
	})
}

package window

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"fyne.io/fyne/v2/widget"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
)

func TestEveryCommandIsInTheMenusAndThePaletteWithAKeyOfItsOwn(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(tiny)
		commands, items, owners := d.w.commands(), d.MenuItems(), map[string]string{}
		assert.Len(t, items, len(commands))
		for _, c := range commands {
			require.Contains(t, items, c.Name)
			for i, key := range c.Keys {
				assert.Empty(t, owners[key], "%s is bound twice", key)
				owners[key] = c.Name
				assert.False(t, i > 0 && regexp.MustCompile(`Ctrl|Alt`).MatchString(key), "a menu binds only the first key of %s", c.Name)
			}
		}
		d.Press("Ctrl+P")
		assert.Equal(t, len(commands), testuser.All[*widget.List](d.User)[0].Length())
		d.Type("zoom in")
		d.Sees("View: Zoom In", "W   +   =")
		d.Press("Return")
		assert.NotNil(t, d.state().View)
	})
}

func TestKeysReachTheViewerButNotFromUnderADialogOrAnEntry(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(tiny)
		d.Window.Canvas().Unfocus()
		d.Press("End", "W", "Alt+Left")
		assert.NotNil(t, d.state().Selected)
		assert.Nil(t, d.state().View)
		d.Press("Alt+Right", "Ctrl+D")
		assert.NotNil(t, d.state().View)
		assert.True(t, d.MenuItems()["Split View"].Checked)

		d.Press("0", "Ctrl+G", "Ctrl+W", "Escape", "Ctrl+F", "W", "Ctrl+A", "Ctrl+C")
		assert.Nil(t, d.state().View)
		assert.Equal(t, "w", d.Clipboard())
		d.choose("Copy the Selected Rows")
		assert.Contains(t, d.Clipboard(), "/bin/true")
	})
}

func TestTheColoursAndTheBudgetAreKept(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		d.choose("Dark Colours")
		d.choose("Memory Budget…")
		d.Enter("300M")
		d.restart()
		assert.True(t, d.MenuItems()["Dark Colours"].Checked)
		assert.EqualValues(t, 300<<20, d.w.memory())

		require.NoError(t, os.WriteFile(string(settings.UserFile()), []byte("{"), 0o600))
		d.restart()
		d.Sees("are ignored")
	})
}

func TestTheLongestGapAgreesWithTraceCmdsReport(t *testing.T) {
	const pid = "1520"
	packed, err := os.ReadFile(filepath.Join(testdata, "expected", "clock-mono.report.zst"))
	require.NoError(t, err)
	unpacker, err := zstd.NewReader(nil)
	require.NoError(t, err)
	defer unpacker.Close()
	report, err := unpacker.DecodeAll(packed, nil)
	require.NoError(t, err)

	var left, from, to model.Time
	for _, match := range regexp.MustCompile(`(\d+\.\d{9}): sched_switch: .* prev_pid=(\d+) .* next_pid=(\d+) `).FindAllStringSubmatch(string(report), -1) {
		nanoseconds, err := strconv.ParseInt(strings.Replace(match[1], ".", "", 1), 10, 64)
		require.NoError(t, err)
		if now := model.Time(nanoseconds); match[2] == pid {
			left = now
		} else if match[3] == pid && left != 0 && now-left > to-from {
			from, to = left, now
		}
	}
	require.NotZero(t, from)
	atDesk(t, func(t *testing.T, d *desk) {
		d.openFiles(mono)
		d.answer("Ctrl+P", "longest gap")
		d.Enter("-" + pid)
		assert.Equal(t, []*model.Time{&from, &to}, []*model.Time{d.state().MarkerA, d.state().MarkerB})
	})
}

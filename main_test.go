//go:build linux && !nogui

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/widgets/state"
)

// patience is for a slow machine that runs other tests too.
const patience = 2 * time.Minute

func TestTheRealWindow(t *testing.T) {
	d := newDesktop(t)
	recording, err := os.ReadFile("testdata/instances-v7-zstd.dat")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(d.home, "trace.dat"), recording, 0o600))

	d.launch("trace.dat")
	lane := d.findBars()
	d.press("ctrl+2", "End")
	d.copies("15802\tcalls\t0\t43.138690632\t")
	d.until("a click on the first lane selects an event of it", func() bool {
		d.xdotool("mousemove 700 %d click 1", lane)
		return strings.Contains(d.copy(), "\ttop\t0\t43.0")
	})
	d.changesBars(lane, "the wheel zooms", "mousemove 700 %d click --repeat 4 --delay 20 4", lane)
	d.changesBars(lane, "a drag pans",
		"mousemove 700 %d sleep 0.1 mousedown 1 sleep 0.1 mousemove 650 %[1]d sleep 0.1 mousemove 500 %[1]d sleep 0.1 mouseup 1", lane)

	script := filepath.Join(d.home, ".config", "tracefin", "plugins", "note.star")
	require.NoError(t, os.MkdirAll(filepath.Dir(script), 0o700))
	for _, text := range []string{"first version", "second version"} {
		require.NoError(t, os.WriteFile(script, fmt.Appendf(nil, "decorate('*', lambda e: %q)", text), 0o600))
		d.copies(text)
	}
	require.NoError(t, os.Remove(script))
	d.press("shift+y")
	d.copies("Click one to see why")
	d.until("F6 reaches the answer, which may come after the table", func() bool {
		d.press("F6")
		return strings.Contains(d.copy(), "Who held the CPU")
	})
	d.press("ctrl+j", "shift+m")

	d.press("ctrl+l")
	d.enter("event == softirq_entry")
	d.until("the filter leaves 162 rows", func() bool {
		d.press("End")
		return strings.HasPrefix(d.copy(), "161\tirqs\t")
	})
	d.press("1", "Home")
	d.copies("0\tirqs\t")
	d.press("ctrl+f")
	d.enter("RCU")
	d.press("Escape")
	firstHit := d.copies("action=RCU")
	d.press("n")
	d.until("the next hit is selected", func() bool {
		row := d.copy()
		return row != firstHit && strings.Contains(row, "action=RCU")
	})
	d.press("ctrl+d")
	d.until("the split view's list has no column of streams", func() bool { return !strings.Contains(d.copy(), "irqs") })
	selected := d.copies("action=RCU")
	d.press("2", "ctrl+s")
	d.until("the session is saved", func() bool {
		d.press("Return")
		_, err := os.Stat(filepath.Join(d.home, "trace.tracefin.json"))
		return err == nil
	})
	d.quit()

	saved := d.readState("trace.tracefin.json")
	assert.Equal(t, []state.Filter{{Expression: "event == softirq_entry"}}, saved.Filters)
	assert.True(t, saved.Split)
	assert.NotNil(t, saved.View)
	require.NotNil(t, saved.MarkerA)
	assert.Greater(t, *saved.MarkerA, saved.Selected.Time)
	assert.Equal(t, &saved.Selected.Time, saved.MarkerB)

	for _, arguments := range [][]string{{"-l"}, {"-s", "trace.tracefin.json"}} {
		d.launch(arguments...)
		d.copies(selected)
		require.NoError(t, os.Remove(filepath.Join(d.home, "tracefin", "last-session.json")))
		d.quit()
		assert.Equal(t, saved, d.readState("tracefin/last-session.json"))
	}
}

// desktop is an X server with a window manager, and a home folder.
type desktop struct {
	t           *testing.T
	home        string
	environment []string
	program     *process
	clipboard   string
}

type process struct {
	ended  chan struct{}
	err    error
	output bytes.Buffer
}

func newDesktop(t *testing.T) *desktop { return newDesktopOf(t, "1400x860", 1) }

func newDesktopOf(t *testing.T, size string, scale int) *desktop {
	for _, tool := range []string{"Xvfb", "openbox", "xdotool", "xclip"} {
		if _, err := exec.LookPath(tool); err != nil {
			require.Empty(t, os.Getenv("CI"), "%v: run scripts/need.sh test", err)
			t.Skipf("%v: run scripts/need.sh test", err)
		}
	}
	d := &desktop{t: t, home: t.TempDir()}
	d.environment = []string{"PATH=" + os.Getenv("PATH"), "LANG=en_US.UTF-8", fmt.Sprint("FYNE_SCALE=", scale)}
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"} {
		d.environment = append(d.environment, name+"="+d.home)
	}

	// Built as the test is, the program shares its compiled packages.
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	output, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-buildvcs=false", "-ldflags=-w", "-o", filepath.Join(d.home, "program"), ".").CombinedOutput()
	require.NoError(t, err, "%s", output)

	fromServer, toTest, err := os.Pipe()
	require.NoError(t, err)
	server := d.command(t.Context(), "Xvfb", "-displayfd", "3", "-fbdir", d.home, "-screen", "0", size+"x24", "-nocursor", "-nolisten", "tcp", "-noreset")
	server.ExtraFiles = []*os.File{toTest}
	d.start(server)
	require.NoError(t, toTest.Close())
	display, err := bufio.NewReader(fromServer).ReadString('\n')
	require.NoError(t, err, "Xvfb did not start")
	require.NoError(t, fromServer.Close())
	d.environment = append(d.environment, "DISPLAY=:"+strings.TrimSpace(display))

	d.start(d.command(t.Context(), "openbox", "--sm-disable", "--startup", "touch managed"))
	d.until("the window manager runs", func() bool {
		_, err := os.Stat(filepath.Join(d.home, "managed"))
		return err == nil
	})
	return d
}

func (d *desktop) command(ctx context.Context, name string, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, name, arguments...)
	command.Dir, command.Env, command.WaitDelay = d.home, d.environment, 10*time.Second
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

func (d *desktop) start(command *exec.Cmd) *process {
	p := &process{ended: make(chan struct{})}
	command.Stdout, command.Stderr = &p.output, &p.output
	require.NoError(d.t, command.Start())
	go func() {
		p.err = command.Wait()
		close(p.ended)
	}()
	d.t.Cleanup(func() {
		if <-p.ended; d.t.Failed() {
			d.t.Logf("%s: %v\n%s", command, p.err, &p.output)
		}
	})
	return p
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// ask returns a tool's output, which is empty while what it asks for is not there.
func (d *desktop) ask(name string, arguments ...string) string {
	ctx, cancel := context.WithTimeout(d.t.Context(), patience)
	defer cancel()
	output, _ := d.command(ctx, name, arguments...).Output()
	return string(output)
}

func (d *desktop) until(what string, holds func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		require.True(d.t, time.Now().Before(deadline), "waited in vain until %s; the clipboard held %q", what, d.clipboard)
		require.False(d.t, d.program != nil && d.program.hasEnded(), "the program ended before %s", what)
	}
}

func (d *desktop) setTheme(theme string) {
	settings := filepath.Join(d.home, ".config", "tracefin", "settings.json")
	require.NoError(d.t, os.MkdirAll(filepath.Dir(settings), 0o700))
	require.NoError(d.t, os.WriteFile(settings, []byte(`{"version": 1, "theme": "`+theme+`"}`), 0o600))
}

func (d *desktop) launch(arguments ...string) {
	d.t.Helper()
	d.program = d.start(d.command(d.t.Context(), filepath.Join(d.home, "program"), arguments...))
	d.until("the trace's window has the keyboard", func() bool {
		return strings.Contains(d.ask("xdotool", "getwindowfocus", "getwindowname"), " — tracefin")
	})
}

func (d *desktop) quit() {
	d.t.Helper()
	program := d.program
	d.program = nil
	d.press("ctrl+q")
	d.until("the program ends", program.hasEnded)
	require.NoError(d.t, program.err)
	assert.NotContains(d.t, program.output.String(), "Error in Fyne call thread")
	assert.NotContains(d.t, program.output.String(), "may stop drawing")
}

func (d *desktop) xdotool(format string, values ...any) {
	d.t.Helper()
	require.NoError(d.t, d.command(d.t.Context(), "xdotool", strings.Fields(fmt.Sprintf(format, values...))...).Run())
}

func (d *desktop) press(keys ...string) { d.xdotool("key %s", strings.Join(keys, " ")) }

func (d *desktop) enter(text string) {
	require.NoError(d.t, d.command(d.t.Context(), "xdotool", "type", text).Run())
	d.press("Return")
}

// copy presses Ctrl+C and returns the clipboard, which may not have changed yet.
func (d *desktop) copy() string {
	d.press("ctrl+c")
	d.clipboard = d.ask("xclip", "-out", "-selection", "clipboard")
	return d.clipboard
}

func (d *desktop) copies(wanted string) (row string) {
	d.t.Helper()
	d.until(fmt.Sprintf("the selected row holds %q", wanted), func() bool {
		row = d.copy()
		return strings.Contains(row, wanted)
	})
	return row
}

// screen returns the lines of pixels, of four bytes each, from the server's XWD file.
func (d *desktop) screen() [][]byte {
	dump, err := os.ReadFile(filepath.Join(d.home, "Xvfb_screen0"))
	require.NoError(d.t, err)
	height, stride := int(binary.BigEndian.Uint32(dump[20:])), int(binary.BigEndian.Uint32(dump[48:]))
	return slices.Collect(slices.Chunk(dump[len(dump)-height*stride:], stride))
}

// findBars returns a line of the screen that crosses the first lane's bars:
// nothing else has so many colours side by side.
func (d *desktop) findBars() (y int) {
	d.t.Helper()
	d.until("bars are drawn", func() bool {
		y = slices.IndexFunc(d.screen(), func(line []byte) bool {
			counts, colours := map[[3]byte]int{}, 0
			for pixel := range slices.Chunk(line, 4) {
				if rgb := pixel[:3]; slices.Max(rgb)-slices.Min(rgb) > 30 {
					if counts[[3]byte(rgb)]++; counts[[3]byte(rgb)] == 15 {
						colours++
					}
				}
			}
			return colours >= 5
		})
		return y >= 0
	})
	return y
}

// changesBars does something with the mouse until a line of the screen has
// changed in many pixels.
func (d *desktop) changesBars(y int, what, format string, values ...any) {
	d.t.Helper()
	var before []byte
	d.until("the picture is at rest", func() bool {
		d.copy() // The answer shows that the program has taken all earlier input.
		previous := before
		before = d.screen()[y]
		return bytes.Equal(previous, before)
	})
	d.until(what, func() bool {
		d.xdotool(format+" mousemove 0 0", values...)
		d.copy()
		after, changed := d.screen()[y], 0
		for x := 4 * 150; x < 4*480; x += 4 { // Left of the pointer, where no card shows.
			if !bytes.Equal(before[x:x+3], after[x:x+3]) {
				changed++
			}
		}
		return changed > 60
	})
}

func (d *desktop) readState(name string) state.State {
	var saved struct{ State state.State }
	data, err := os.ReadFile(filepath.Join(d.home, name))
	require.NoError(d.t, err)
	require.NoError(d.t, json.Unmarshal(data, &saved))
	return saved.State
}

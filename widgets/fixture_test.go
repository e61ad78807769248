package widgets

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"runtime/debug"
	"slices"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/internal/kit"
	"github.com/tracefin/tracefin/widgets/internal/painter"
	"github.com/tracefin/tracefin/widgets/internal/panel"
	"github.com/tracefin/tracefin/widgets/internal/panels/events"
	"github.com/tracefin/tracefin/widgets/internal/tab"
	"github.com/tracefin/tracefin/widgets/state"
)

var at = testtrace.At

// screen is a user in front of a viewer.
type screen struct {
	*testuser.User
	t *testing.T
	v *Viewer
}

// onMachine runs a test on a viewer of [testtrace.Machine].
func onMachine(t *testing.T, run func(*testing.T, *screen)) {
	t.Helper()
	testuser.Run(t, func(t *testing.T, u *testuser.User) { run(t, show(t, u, state.State{}, testtrace.Machine()...)) })
}

// show also fails the test if anything is ever decoded on the UI thread.
func show(t *testing.T, u *testuser.User, saved state.State, streams ...*stream.Stream) *screen {
	t.Helper()
	return showWith(t, u, saved, Options{}, streams...)
}

func showWith(t *testing.T, u *testuser.User, saved state.State, options Options, streams ...*stream.Stream) *screen {
	t.Helper()
	for _, s := range streams {
		testtrace.Intercept(s, func(int) error {
			if stack := debug.Stack(); bytes.Contains(stack, []byte("testuser.Run")) {
				t.Errorf("a block is decoded on the UI thread:\n%s", stack)
			}
			return nil
		})
	}
	if saved.Panels.Open == "" {
		saved.Panels.Open = events.Name
	}
	var history []string
	window := u.App.NewWindow("")
	v, notes := NewViewer([]File{{Path: "a.dat", Streams: streams}}, saved, Options{
		Live: options.Live, Window: window, Post: u.Post, Budget: cmp.Or(options.Budget, stream.NewView(nil, stream.Options{Memory: 64 << 20})),
		History: func() []string { return history }, Remember: func(filter string) { history = slices.Insert(history, 0, filter) },
	})
	t.Cleanup(v.Close)
	assert.Empty(t, notes)
	window.Resize(fyne.NewSize(1100, 700))
	window.SetContent(kit.WithHints(v.Content()))
	v.Focus()
	u.Settle()
	return &screen{u, t, v}
}

func panelOf[P panel.Panel](v *Viewer, name string) P { return tab.PanelOf[P](v.tab, name) }

// run runs a command, as the window's menus do.
func (s *screen) run(name string) {
	s.t.Helper()
	commands := s.v.Commands()
	i := slices.IndexFunc(commands, func(c Command) bool { return c.Name == name })
	require.GreaterOrEqual(s.t, i, 0, "there is no command %q", name)
	commands[i].Run()
	s.Settle()
}

func (s *screen) filter(expression string) {
	s.run("Type a Filter")
	s.Enter(expression)
}

func (s *screen) goTo(time string) {
	s.Press("G")
	s.Enter(time)
}

func (s *screen) frame() *painter.Frame { return s.v.panes.Active.Timeline.Frame() }
func (s *screen) page() painter.Page    { return s.v.panes.Active.List.Shown() }
func (s *screen) listed() int           { return int(s.page().View.RowCount()) }

func (s *screen) selected() model.Time {
	s.t.Helper()
	require.NotNil(s.t, s.v.State().Selected)
	return s.v.State().Selected.Time
}

// cell returns what a line of the list shows in a column.
func (s *screen) cell(line int, name string) string {
	page := s.page()
	for _, column := range page.Shown() {
		if column.Name == name {
			return page.Cell(line, &column)
		}
	}
	return "no such column"
}

func nameOf(band painter.Band) string {
	if band.Lane == nil {
		return band.Group.Name
	}
	return band.Group.Name + "/" + band.Lane.Label
}

// bands names the painted headers and lanes from the top down, as "top" and "top/CPU 0".
func (s *screen) bands() (names []string) {
	for _, band := range s.frame().Bands {
		names = append(names, nameOf(band))
	}
	return names
}

// on returns where a band shows a time.
func (s *screen) on(name string, t model.Time) fyne.Position {
	s.t.Helper()
	require.Contains(s.t, s.bands(), name)
	box := s.frame().Visible(s.frame().Bands[slices.Index(s.bands(), name)])
	return fyne.NewPos(float32(s.frame().X(t)), float32(box.Min.Y+box.Dy()/2))
}

func (s *screen) onRuler(t model.Time) fyne.Position {
	return fyne.NewPos(float32(s.frame().X(t)), float32(s.frame().Ruler.Min.Y+4))
}

// onLine returns a position on a line of the list, of which the heading is -1.
func onLine(line int) fyne.Position { return fyne.NewPos(200, float32(20*line+30)) }

func (s *screen) timelineMenu(where fyne.Position, item string) {
	s.t.Helper()
	s.RightClick(s.v.panes.Active.Timeline, where)
	s.Tap(item)
}

func (s *screen) listMenu(line int, item string) {
	s.t.Helper()
	s.RightClick(s.v.panes.Active.List, onLine(line))
	s.Tap(item)
}

func pictureOf(owner fyne.Widget) *image.RGBA {
	raster := test.WidgetRenderer(owner).Objects()[0].(*canvas.Raster)
	return raster.Generator(int(raster.Size().Width+1), int(raster.Size().Height+1)).(*image.RGBA)
}

// painted counts the pixels of a colour that a timeline or a list has on the screen within a box.
func painted(owner fyne.Widget, box image.Rectangle, c color.RGBA) (count int) {
	img := pictureOf(owner)
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			if img.RGBAAt(x, y) == c {
				count++
			}
		}
	}
	return count
}

package widgets

import (
	"fmt"
	"testing"

	"fyne.io/fyne/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/builtin"
	"github.com/tracefin/tracefin/plugins/findings"
	"github.com/tracefin/tracefin/plugins/why"
	"github.com/tracefin/tracefin/widgets/internal/panels/findingspanel"
	"github.com/tracefin/tracefin/widgets/internal/panels/whypanel"
	"github.com/tracefin/tracefin/widgets/state"
)

// onRecording runs a test on a recording, as it opens with the built-in plugins.
func onRecording(t *testing.T, name string, run func(*testing.T, *screen)) {
	t.Helper()
	streams := testrecordings.Open(t, name)
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, state.State{Panels: state.Panels{Open: findingspanel.Name}}, streams...)
		s.use(builtin.All()...)
		run(t, s)
	})
}

func (s *screen) why() *whypanel.Panel { return panelOf[*whypanel.Panel](s.v, whypanel.Name) }

// The times of inversion.plain.dat: control waits for journal's lock, while backup has the CPU.
const inversion, duringInversion = "planted/inversion.plain.dat", 7_850_000_000

func TestAFindingIsOneClickFromItsPathAndBack(t *testing.T) {
	onRecording(t, inversion, func(t *testing.T, s *screen) {
		assert.Regexp(t, `1 +control-362 \(FIFO 70\) .* priority inversion`, s.findings().Text())
		s.Click(s.findings(), fyne.NewPos(200, 50))
		assert.Equal(t, []string{"top/Path of control-362", "top/control-362", "top/journal-363"}, s.bands()[:3])
		s.Tap("Copy as text")
		assert.Regexp(t, `(?s)^inversion.plain.dat, Linux .*, from 7.84\d+ to 7.86\d+\n.*priority inversion.*preempted +backup-361 \(FIFO 40\)`, s.Clipboard())

		saved := s.v.State()
		s.Tap("Back")
		assert.True(t, s.v.tab.Dock.InSight(findingspanel.Name))
		assert.Equal(t, "top", s.bands()[0])

		s.Click(s.v.panes.Active.Timeline, fyne.NewPos(float32(s.frame().X(7_840_400_000)), 5))
		assert.Equal(t, saved.Panels, s.v.State().Panels, "its pin leads there too")
	})
}

func TestBackPutsEachLaneWhereItWas(t *testing.T) {
	onRecording(t, inversion, func(t *testing.T, s *screen) {
		places := func() (all []string) {
			for _, band := range s.frame().Bands {
				all = append(all, fmt.Sprint(nameOf(band), s.frame().Visible(band)))
			}
			return all
		}
		s.v.panes.Active.Timeline.ScrollBy(1)
		s.Settle()
		require.Positive(t, s.frame().Scroll)
		first := places()
		s.Click(s.findings(), fyne.NewPos(200, 50))
		s.v.panes.Active.Timeline.ScrollBy(3)
		s.Settle()
		second := places()
		s.v.explainer.Explain(s.v.tab.Workspace.Entries[0], why.Question{PID: 361, From: duringInversion, To: duringInversion + 1e6}, "")
		s.Settle()
		third := places()
		require.NotEqual(t, second, third)

		s.run("Back")
		assert.Equal(t, second, places())
		s.run("Back")
		assert.Equal(t, first, places())
		s.run("Forward")
		s.run("Forward")
		assert.Equal(t, third, places())
	})
}

func TestAHealthyTraceSaysThatNothingStandsOut(t *testing.T) {
	onRecording(t, "planted/inversion-twin.plain.dat", func(t *testing.T, s *screen) {
		assert.Contains(t, s.findings().Text(), findings.Healthy)
		assert.Empty(t, s.frame().Pins)
		assert.Regexp(t, `(?s)CPU 0 .* %.*indexer-\d+ .*sleeping`, s.overview())
	})
}

func TestWhyAnswersAboutExactlyWhatWasClicked(t *testing.T) {
	onRecording(t, inversion, func(t *testing.T, s *screen) {
		for _, ask := range []struct{ lane, about string }{
			{"top/control-362", `control-362 .* 20.52 ms in a sleep`}, {"top/system calls", `20.53 ms in system call "futex"`},
			{"top/slices", `20.69 ms in slice "request"`}, {"top/journal-363", `journal-363 .* 20.03 ms in a preemption`},
		} {
			s.Click(s.v.panes.Active.Timeline, s.on(ask.lane, duringInversion))
			s.Press("Y")
			s.run("Copy the Selected Rows")
			assert.Regexp(t, ask.about, s.Clipboard())
			s.Tap("Back")
		}
		s.Click(s.v.panes.Active.Timeline, s.on("top/CPU 0", duringInversion))
		s.Sees("running on CPU 0, FIFO 40", "backup-361")

		s.Click(s.v.panes.Active.Timeline, s.on("top/control-362", duringInversion))
		s.Tap("Go to the waker")
		assert.Equal(t, []string{"journal", "sched_waking"}, []string{s.v.tab.Workspace.Selected.Comm, s.v.tab.Workspace.Selected.Type.Name})

		s.v.marks.SetMarkers(new(model.Time(duringInversion)), new(model.Time(duringInversion+2e6)))
		s.timelineMenu(s.on("top/control-362", duringInversion), "Explain control-362 between the markers")
		assert.Contains(t, s.why().Causes.Text(), "from 7.850000000 to 7.852000000")
	})
}

func TestASessionKeepsItsQuestion(t *testing.T) {
	var (
		saved state.State
		text  string
	)
	onRecording(t, inversion, func(_ *testing.T, s *screen) {
		s.findings().Open(0, 0)
		s.Settle()
		saved, text = s.v.State(), s.why().Causes.Text()
	})
	streams := testrecordings.Open(t, inversion)
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		s := show(t, u, saved, streams...)
		require.Contains(t, text, "backup-361")
		assert.Equal(t, text, s.why().Causes.Text())
		assert.Equal(t, "top/Path of control-362", s.bands()[0])
	})
}

func TestTheListNamesCallsLengthsAndTheNextTask(t *testing.T) {
	onRecording(t, "all-events.dat", func(t *testing.T, s *screen) {
		for filter, text := range map[string]string{
			"event == sched_switch && wakeup_latency > 0":   `^to \S+-\d+  ·  waited [\d.]+ [nµm]s  ·  prev_comm=`,
			"event == sys_enter && id == 59":                `^execve \(`,
			"event == sys_exit && id == 59 && duration > 0": `^took [\d.]+ [µm]s  ·  execve = `,
		} {
			s.filter(filter)
			require.Positive(t, s.listed(), filter)
			assert.Regexp(t, text, s.cell(0, "info"))
			s.run("Clear All Filters")
		}
	})
}

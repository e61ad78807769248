package widgets

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/internal/testtrace"
	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/widgets/state"
)

// onTornLane shows an event a millisecond on CPU 0, up to 799, but for 80 to 87 and all from 720.
func onTornLane(t *testing.T, run func(*testing.T, *screen)) {
	testuser.Run(t, func(t *testing.T, u *testuser.User) {
		torn, whole := newGate(t, 100, false).stream, newGate(t, 100, false).stream
		torn.File, whole.Name = "/traces/a.dat", "whole"
		testtrace.Intercept(torn, func(block int) error {
			switch {
			case block == 10:
				return errors.New("the page at byte 4096 is torn")
			case block >= 90:
				return errors.New("the file ends at byte 9000")
			}
			return nil
		})
		run(t, show(t, u, state.State{}, torn, whole))
	})
}

func TestDamageIsMarkedInItsPlaceAndNamed(t *testing.T) {
	onTornLane(t, func(t *testing.T, s *screen) {
		assert.Equal(t, 1600-11*testtrace.BlockSize, s.listed())
		inked := func(lane string, from, to float64) int {
			box := s.frame().Visible(s.frame().Bands[slices.Index(s.bands(), lane)])
			box.Min.X, box.Max.X = s.frame().X(at(from)), s.frame().X(at(to))
			return painted(s.v.panes.Active.Timeline, box, s.frame().Palette.Lost)
		}
		assert.Positive(t, inked("top/CPU 0", 79, 88))
		assert.Positive(t, inked("top/CPU 0", 719, 725))
		assert.Zero(t, inked("top/CPU 0", 0, 78)+inked("top/CPU 0", 89, 718)+inked("whole/CPU 0", 0, 799))

		s.Hover(s.v.panes.Active.Timeline, s.on("top/CPU 0", at(84)))
		s.Sees("Events cannot be read here\na.dat · stream top · CPU 0\nthe page at byte 4096 is torn")
		s.Hover(s.v.panes.Active.Timeline, s.on("top/CPU 0", at(790)))
		s.Sees("Nothing more of this CPU can be read", "the file ends at byte 9000")
	})
}

func TestTheListOfDamageGoesToEachPlace(t *testing.T) {
	onTornLane(t, func(t *testing.T, s *screen) {
		s.timelineMenu(s.on("top", at(1)), "Hide")
		s.Tap("Damaged in 2 places")
		s.Enter("4096")
		assert.Contains(t, s.bands(), "top/CPU 0")
		assert.Equal(t, at(70), s.frame().Viewport.Start)
		assert.Equal(t, at(97), s.frame().Viewport.Span().Last)

		s.run("Go to a Damaged Place…")
		s.Enter("as text")
		s.Sees("/traces/a.dat: stream top, CPU 0: the file ends at byte 9000")
	})
}

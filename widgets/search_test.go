package widgets

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func (s *screen) find(text string) {
	s.run("Find…")
	s.Enter(text)
}

func TestSearchStepsThroughItsHitsAndGoesRound(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		hitsOnOverview := func() int { return painted(s.v.panes.Active.Timeline, s.frame().Strip, s.frame().Palette.Hit) }
		s.find("irq=31")
		assert.Equal(t, at(16.5), s.selected())
		s.Sees("1 of 5")
		assert.Positive(t, hitsOnOverview())
		s.Press("Shift+Return")
		assert.Equal(t, at(96.5), s.selected())
		s.Sees("5 of 5")
		s.Press("Escape", "N", "F3", "F3", "Shift+N")
		assert.Equal(t, at(36.5), s.selected())
		s.TapOn(s.Buttons("Next hit")[0])
		s.Sees("3 of 5")

		s.Press("Home")
		s.Sees("5 hits")
		s.filter("cpu == 1")
		s.Sees("0 hits")
		s.run("End the Search")
		s.SeesNo("hits")
		assert.Zero(t, hitsOnOverview())
	})
}

func TestSearchModesAndColumns(t *testing.T) {
	onMachine(t, func(_ *testing.T, s *screen) {
		s.find("bet")
		s.Sees(" of 11\n")
		s.Tap("contains", "is")
		s.Sees("0 hits")
		s.find("beta")
		s.Sees(" of 11\n")
		s.Tap("is", "lacks")
		s.Sees(" of 105\n")
		s.Tap("lacks", "regex", "Any text", "Info")
		s.Sees("0 hits")
		s.find("^value=[1-3]$")
		s.Sees(" of 3\n")
		s.find("(")
		s.Sees("missing closing )")
		s.find("^irqs$")
		s.Tap("Info", "Stream")
		s.Sees(" of 10\n")
	})
}

package widgets

import (
	"testing"
	"time"

	"fyne.io/fyne/v2/driver/desktop"
	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/internal/testuser"
	"github.com/tracefin/tracefin/widgets/internal/kit"
)

func TestEveryIconHasAHint(t *testing.T) {
	onMachine(t, func(_ *testing.T, s *screen) {
		s.run("Streams Panel")
		s.filter("cpu == 0")
		s.Press("Home", "1")
		s.Press("I", "I", "I")
		s.SeesOnlyHintedIcons()

		const hint = "Next hit (N)"
		button := s.Buttons(hint)[0]
		button.MouseIn(&desktop.MouseEvent{})
		s.SeesNo(hint)
		s.Wait(time.Second)
		s.Sees(hint)
		button.MouseOut()
		s.SeesNo(hint)

		button.MouseIn(&desktop.MouseEvent{})
		button.MouseOut()
		s.Wait(time.Second)
		s.SeesNo(hint)
	})
}

func TestAClosedDialogsCaretRests(t *testing.T) {
	onMachine(t, func(t *testing.T, s *screen) {
		for _, key := range []string{"G", "L"} {
			s.Press(key)
			blinks := true
			testuser.All[*kit.Entry](s.User)[0].OnFocus = func(focused bool) { blinks = focused }
			s.Press("Escape")
			assert.False(t, blinks, key)
		}
	})
}

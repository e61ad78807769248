package widgets

import (
	"testing"
	"time"

	"fyne.io/fyne/v2/driver/desktop"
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

//go:build !linux

package window

import (
	"errors"

	"fyne.io/fyne/v2"
)

func portalParent(fyne.Window) string { return "" }

func openWithPortal(_, _, _ string) ([]string, error) { return nil, errors.ErrUnsupported }
func saveWithPortal(_, _, _ string) ([]string, error) { return nil, errors.ErrUnsupported }

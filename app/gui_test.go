//go:build !nogui

package app

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"fyne.io/fyne/v2/test"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/cli"
)

func TestMetadataAgreesWithFyneAppToml(t *testing.T) {
	toml, err := os.ReadFile("../FyneApp.toml")
	require.NoError(t, err)
	m := metadata() // `fyne package` counts Build up in the file.
	for key, value := range map[string]any{"ID": m.ID, "Name": m.Name, "Version": m.Version, "fyneDo": m.Migrations["fyneDo"]} {
		assert.Contains(t, string(toml), fmt.Sprintf("\n%s = %#v\n", key, value))
	}
}

func TestWithNoDisplayTheSubcommandsAreNamed(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can lack a display")
	}
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	assert.ErrorContains(t, runWindow(cli.WindowRequest{}), "info, report and render")
}

func TestTheToolkitStillLetsItsStopHookBeDropped(t *testing.T) {
	assert.Implements(t, (*stopHooked)(nil), test.NewApp().Lifecycle())
}

package window

import (
	"os"
	"os/exec"
	"runtime"

	"github.com/tracefin/tracefin/loader/capture"
)

// usualTarget returns the way of recording that is most likely to work for a first capture.
func usualTarget() capture.Target {
	if runtime.GOOS != "linux" {
		return capture.Target{Launcher: capture.SSH}
	}
	if os.Geteuid() != 0 {
		for _, launcher := range []capture.Launcher{capture.Pkexec, capture.Sudo} {
			if _, err := exec.LookPath(string(launcher)); err == nil {
				return capture.Target{Launcher: launcher}
			}
		}
	}
	return capture.Target{}
}

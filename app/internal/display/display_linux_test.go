//go:build !ci && !nogui

package display

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/go-gl/glfw/v3.3/glfw"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const childVariable = "DISPLAY_TEST_CHILD"

// TestMain lets each case have a process, since the toolkit connects only once.
func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	runtime.LockOSThread()
	if err := Open("the-class"); err != nil {
		fmt.Println(err)
		return
	}
	if _, err := glfw.CreateWindow(9, 9, "a title", nil, nil); err != nil {
		panic(err)
	}
	title, _ := exec.Command("xdotool", "search", "--sync", "--class", "^the-class$", "getwindowname").Output()
	fmt.Print(string(title))
}

// startServer returns the name of a new display.
func startServer(t *testing.T, arguments ...string) string {
	for _, tool := range []string{"Xvfb", "xdotool"} {
		if _, err := exec.LookPath(tool); err != nil {
			require.Empty(t, os.Getenv("CI"), "%v: run scripts/need.sh test", err)
			t.Skipf("%v: run scripts/need.sh test", err)
		}
	}
	server := exec.Command("Xvfb", append(arguments, "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "64x64x24")...)
	output, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		assert.NoError(t, server.Process.Signal(syscall.SIGTERM))
		assert.NoError(t, server.Wait())
	})
	number, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return ":" + strings.TrimSpace(number)
}

// tryOpen returns all that a process prints which calls Open.
func tryOpen(t *testing.T, environment ...string) string {
	child := exec.Command(os.Args[0])
	child.Env = append([]string{childVariable + "=1", "PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GORACE=atexit_sleep_ms=0"}, environment...)
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestAWindowHasTheClassWhateverItsTitle(t *testing.T) {
	assert.Contains(t, tryOpen(t, "DISPLAY="+startServer(t)), "a title\n")
}

func TestEachLackIsOneLine(t *testing.T) {
	// An X authority file of one cookie, for any host and display.
	cookies := filepath.Join(t.TempDir(), "cookies")
	require.NoError(t, os.WriteFile(cookies, []byte("\xff\xff\x00\x00\x00\x00\x00\x12MIT-MAGIC-COOKIE-1\x00\x100123456789abcdef"), 0o600))
	for environment, message := range map[string]string{
		"DISPLAY=":                  `there is no display .*`,
		"WAYLAND_DISPLAY=wayland-0": `.* it needs Xwayland`,
		"DISPLAY=nonsense":          `cannot open the display "nonsense"`,
		"DISPLAY=" + startServer(t, "-auth", cookies):    `cannot open the display ":\d+": .+`,
		"DISPLAY=" + startServer(t, "-extension", "GLX"): `the display ":\d+" lacks OpenGL .*`,
	} {
		assert.Regexp(t, "^"+message+"\n$", tryOpen(t, environment))
	}
}

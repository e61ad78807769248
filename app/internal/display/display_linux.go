//go:build !ci && !nogui

package display

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"
	"golang.org/x/sys/unix"
)

// patience is long enough for a display at the far end of ssh.
const patience = 15 * time.Second

// Open connects to the display and tries OpenGL on it. The toolkit goes on with
// this connection, and its windows get the class. Call it on the main goroutine.
func Open(class string) error {
	name := os.Getenv("DISPLAY")
	if name == "" && os.Getenv("WAYLAND_DISPLAY") == "" {
		return errors.New("there is no display to open a window on")
	}
	var connected, answered bool
	complaint := stderrDuring(func() { connected, answered = connect() })
	switch {
	case !answered:
		return fmt.Errorf("the display %q does not answer", name)
	case !connected && name == "":
		return errors.New("there is no X display to open a window on: under Wayland it needs Xwayland")
	case !connected:
		// Xlib's line says why a server refused. The toolkit's, after it, says nothing new.
		if reason, _, _ := strings.Cut(complaint, "\n"); reason != "" && !strings.Contains(reason, "Failed to open display") {
			return fmt.Errorf("cannot open the display %q: %s", name, reason)
		}
		return fmt.Errorf("cannot open the display %q", name)
	}
	_, _ = os.Stderr.WriteString(complaint)
	if !hasOpenGL() {
		return fmt.Errorf("the display %q lacks OpenGL 2, which the window needs (Mesa's software driver will do)", name)
	}
	glfw.DefaultWindowHints()
	// The default is the window's first title, by which no desktop entry could be found.
	glfw.WindowHintString(glfw.X11ClassName, class)
	glfw.WindowHintString(glfw.X11InstanceName, class)
	return nil
}

// connect leaves a goroutine behind if the server is silent, since Xlib waits for ever.
func connect() (connected, answered bool) {
	result := make(chan bool, 1)
	go func() {
		// The binding only logs this failure, and panics in the next call.
		defer func() { result <- recover() == nil }()
		if err := glfw.Init(); err != nil {
			panic(err)
		}
		glfw.DefaultWindowHints()
	}()
	select {
	case connected = <-result:
		return connected, true
	case <-time.After(patience):
		return false, false
	}
}

// hasOpenGL asks for the context that the toolkit will, in a hidden window.
func hasOpenGL() (has bool) {
	glfw.WindowHint(glfw.Visible, glfw.False)
	glfw.WindowHint(glfw.ContextVersionMajor, 2)
	if runtime.GOARCH == "arm" || runtime.GOARCH == "arm64" {
		glfw.WindowHint(glfw.ClientAPI, glfw.OpenGLESAPI)
	} else {
		glfw.WindowHint(glfw.ContextVersionMinor, 1)
	}
	// For some causes the binding panics, and for some it returns neither window nor error.
	defer func() { has = recover() == nil && has }()
	window, err := glfw.CreateWindow(1, 1, "", nil, nil)
	if err != nil || window == nil {
		return false
	}
	window.Destroy()
	return true
}

// stderrDuring holds back what is written to standard error, by C code too.
func stderrDuring(work func()) string {
	memory, err := unix.MemfdCreate("stderr", unix.MFD_CLOEXEC)
	if err != nil {
		work()
		return ""
	}
	held := os.NewFile(uintptr(memory), "stderr")
	defer func() { _ = held.Close() }()
	if saved, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, 0); err == nil {
		defer func() { _, _ = unix.Dup3(saved, unix.Stderr, 0), unix.Close(saved) }()
		_ = unix.Dup3(memory, unix.Stderr, 0)
	}
	work()
	text, _ := io.ReadAll(io.NewSectionReader(held, 0, 1<<16))
	return string(text)
}

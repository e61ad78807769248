//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/widgets/picture"
)

// openWindow times the real program from its start until it shows a task's bar.
func (b *bench) openWindow(ctx context.Context, arguments []string) (o outcome, err error) {
	home, err := os.MkdirTemp("", "tracefin-bench-")
	if err != nil {
		return o, err
	}
	err = withScreen(ctx, home, func(s *screen) (err error) {
		o.elapsed, err = b.awaitBar(ctx, s, home, arguments)
		return err
	})
	return o, errors.Join(err, os.RemoveAll(home))
}

func (b *bench) awaitBar(ctx context.Context, s *screen, home string, arguments []string) (time.Duration, error) {
	const longest, interval = 60 * time.Second, 5 * time.Millisecond
	ctx, stop := context.WithTimeout(ctx, longest)
	defer stop()
	window := b.tracefin(ctx, "tracefin", arguments...)
	var messages bytes.Buffer
	window.Stderr, window.Cancel = &messages, func() error { return window.Process.Kill() }
	window.Env = append(window.Env, "DISPLAY="+s.display, "WAYLAND_DISPLAY=", "DBUS_SESSION_BUS_ADDRESS=disabled:",
		"XDG_CONFIG_HOME="+home, "XDG_STATE_HOME="+home, "MESA_SHADER_CACHE_DIR="+filepath.Join(b.cache, "shaders"))

	start := time.Now()
	if err := window.Start(); err != nil {
		return 0, err
	}
	var exit error
	ended := make(chan struct{})
	go func() {
		exit = window.Wait()
		close(ended)
	}()
	for !showsBar(s) {
		select {
		case <-ended:
			return 0, errors.Join(fmt.Errorf("the window showed no task's bar: %.300s", messages.Bytes()), ctx.Err(), exit)
		case <-time.After(interval):
		}
	}
	elapsed := time.Since(start)
	stop()
	<-ended
	return elapsed, nil
}

// showsBar looks for an upright stroke in a task's colour, which text does not make
// by chance. A bar may be one pixel wide.
func showsBar(s *screen) bool {
	const lineStep, height = 8, 3
	// The start page shows assets/icon.svg, whose bars have tasks' colours too.
	const iconBackground = 0x14304f
	for y := 0; y+height <= screenHeight; y += lineStep {
		var left uint32
		for x := range screenWidth {
			color := s.at(x, y)
			if color == iconBackground {
				break
			}
			if color != left && slices.Contains(taskColors, color) && s.at(x, y+1) == color && s.at(x, y+height-1) == color {
				return true
			}
			left = color
		}
	}
	return false
}

// taskColors holds the painter's, as 0xRRGGBB.
var taskColors = func() (all []uint32) {
	for pid := model.PID(0); ; pid++ {
		c := picture.TaskColor(pid)
		rgb := uint32(c.R)<<16 | uint32(c.G)<<8 | uint32(c.B)
		if slices.Contains(all, rgb) {
			return all
		}
		all = append(all, rgb)
	}
}()

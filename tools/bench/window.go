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
			if color != left && isTaskColor(color) && s.at(x, y+1) == color && s.at(x, y+height-1) == color {
				return true
			}
			left = color
		}
	}
	return false
}

// isTaskColor knows the colours in widgets/internal/painter/palette.go.
func isTaskColor(color uint32) bool {
	return slices.Contains([]uint32{
		0x6fb1f0, 0xf2a65a, 0x7ccb84, 0xd9a0e8, 0xe3c74f, 0x55c4c4, 0xf2a0bd,
		0xa9a4f5, 0xb3cf5c, 0xcfa985, 0x8ad0f2, 0x97b8a3, 0xb4bfd9,
	}, color)
}

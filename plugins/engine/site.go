package engine

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

// panicSite returns the innermost line that is neither Go's nor the host's.
func panicSite() string {
	var addresses [64]uintptr
	frames := runtime.CallersFrames(addresses[:runtime.Callers(3, addresses[:])])
	for {
		frame, more := frames.Next()
		if path := packageOf(frame.Function); !isStandard(path) && !isHost(path) || !more {
			return fmt.Sprintf("%s:%d", frame.File, frame.Line)
		}
	}
}

func packageOf(function string) string {
	name := strings.LastIndex(function, "/") + 1
	last, _, _ := strings.Cut(function[name:], ".")
	return function[:name] + last
}

func isHost(path string) bool {
	own, found := strings.CutPrefix(path, "github.com/tracefin/tracefin/")
	return found && slices.Contains([]string{"plugins/engine", "stream/table", "model", "stream", "plugins"}, own)
}

// isStandard goes by the dot that other paths start with, which a user's own module may lack.
func isStandard(path string) bool {
	first, _, _ := strings.Cut(strings.TrimSuffix(path, "_test"), "/")
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(build.Main.Path+"/", first+"/") {
		return false
	}
	return first != "main" && !strings.Contains(first, ".")
}

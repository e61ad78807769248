//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/pbnjay/memory"
	"golang.org/x/sys/unix"
)

// describeSetting names the hardware and the inputs.
func (b *bench) describeSetting() string {
	processor, kernel := runtime.GOARCH, "Linux"
	if info, err := os.ReadFile("/proc/cpuinfo"); err == nil {
		if match := regexp.MustCompile(`(?m)^model name\s*: (.+)$`).FindSubmatch(info); match != nil {
			processor = string(match[1])
		}
	}
	if names := new(unix.Utsname); unix.Uname(names) == nil {
		kernel += " " + unix.ByteSliceToString(names.Release[:])
	}
	return fmt.Sprintf("%s, %d cores, %.0f GiB; %s; %s. Tiled from `%s`; warm page cache; short runs are the median of up to %d.\n",
		processor, runtime.GOMAXPROCS(0), float64(memory.TotalMemory())/(1<<30), kernel, runtime.Version(), filepath.Base(b.source), b.runs)
}

//go:build unix

// Command perfettobench makes a large Perfetto trace, and times loading one against a floor.
//
//	perfettobench -tile 5GB -o large.pftrace real.pftrace
//	perfettobench large.pftrace
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/tools/perfettobench/tiling"
)

func main() {
	size, output := flag.String("tile", "", "write copies of the trace up to this `size`"), flag.String("o", "", "the `file` to write them to")
	profile := flag.String("cpuprofile", "", "write a profile of the load to this `file`")
	log.SetFlags(0)
	var err error
	switch flag.Parse(); {
	case flag.NArg() != 1:
		err = errors.New("name one trace")
	case *size != "":
		err = tile(flag.Arg(0), *output, *size)
	default:
		err = measure(flag.Arg(0), *profile)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func tile(input, output, size string) error {
	bytes, err := humanize.ParseBytes(size)
	if err != nil {
		return err
	}
	trace, err := os.ReadFile(input)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	copies, err := tiling.Tile(file, trace, int64(bytes))
	fmt.Println(copies, "copies")
	return errors.Join(err, file.Close())
}

func measure(path, profile string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // It was only read.
	floor, err := timed("floor", func() error {
		_, err := tiling.Floor(file)
		return err
	})
	if err != nil {
		return err
	}
	if profile != "" {
		out, err := os.Create(profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(out); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	var trace *loader.Trace
	opening, err := timed("open", func() (err error) {
		trace, err = loader.Open(context.Background(), path)
		return err
	})
	if err != nil {
		return err
	}
	indexing, err := timed("index", func() error { return stream.NewView(trace.Streams(), stream.Options{}).Index(context.Background()) })
	fmt.Printf("the load takes %.2f times the floor's CPU time\n", float64(opening+indexing)/float64(floor))
	return errors.Join(err, trace.Close())
}

// timed prints how long something takes, and returns its CPU time.
func timed(name string, do func() error) (time.Duration, error) {
	start, before := time.Now(), cpuTime()
	err := do()
	used := cpuTime() - before
	fmt.Printf("%-6s %7.2f s, CPU %7.2f s\n", name, time.Since(start).Seconds(), used.Seconds())
	return used, err
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It cannot fail for this process.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

//go:build linux

// Command tracegen makes a large trace.dat from a real one, and prints the number
// of its events.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/google/renameio/v2"

	"github.com/tracefin/tracefin/loader/tracedat/writer"
	"github.com/tracefin/tracefin/tools/generate"
)

func main() {
	log.SetFlags(0)
	var shape generate.Shape
	flag.Func("events", "the least `number` of events, such as 100K, 10M or 1G", func(text string) error {
		// Its units are powers of 1000.
		events, err := humanize.ParseBytes(text)
		shape.Events = int64(events)
		return err
	})
	flag.IntVar(&shape.CPUs, "cpus", 0, "the number of CPUs (default the source's)")
	flag.IntVar(&shape.Instances, "instances", 0, "the number of buffers beside the top one")
	flag.IntVar(&shape.Tasks, "tasks", 0, "the least number of tasks (default the source's)")
	uncompressed := flag.Bool("uncompressed", false, "do not compress with zstd")
	if flag.Parse(); flag.NArg() != 2 {
		log.Fatal("usage: tracegen [flags] SOURCE.dat OUT.dat")
	}
	if *uncompressed {
		shape.Compression = writer.Uncompressed
	}
	if err := run(flag.Arg(0), flag.Arg(1), shape); err != nil {
		log.Fatal("tracegen: ", err)
	}
}

func run(sourcePath, outPath string, shape generate.Shape) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	contents, err := os.ReadFile(sourcePath)
	if err != nil {
		return err
	}
	source, err := generate.ReadSource(bytes.NewReader(contents), int64(len(contents)))
	if err != nil {
		return fmt.Errorf("%s: %w", sourcePath, err)
	}
	if source.RepeatsWithinChunks() {
		log.Print("tracegen: the source is so short that the result compresses better than a real trace")
	}
	out, err := renameio.NewPendingFile(outPath, renameio.WithTempDir(filepath.Dir(outPath)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, out.Cleanup()) }()
	events, err := source.Write(ctx, out, shape)
	if err != nil {
		return err
	}
	if err := out.CloseAtomicallyReplace(); err != nil {
		return err
	}
	_, err = fmt.Println(events)
	return err
}

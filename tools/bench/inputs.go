//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// input is a trace to measure with.
type input struct {
	events                 string
	cpus, instances, tasks int
	// mixed stands for the real recording, in place of the above.
	mixed bool
	// version6 asks for the uncompressed twin.
	version6 bool
}

func tiled(events string) input { return input{events: events} }

// withLanes gives as many lanes as fill a screen.
func withLanes(events string) input { return input{events: events, cpus: 32} }

func tenMillion() input { return tiled("10M") }

func (in input) twin() input {
	in.version6 = true
	return in
}

func (in input) fileName() string {
	name := in.events
	switch {
	case in.mixed:
		name = "mixed"
	case in.cpus > 0:
		name += fmt.Sprintf("-%d-cpus", in.cpus)
	case in.instances > 0:
		name += fmt.Sprintf("-%d-instances", in.instances)
	case in.tasks > 0:
		name += fmt.Sprintf("-%d-tasks", in.tasks)
	}
	if in.version6 {
		name += "-v6"
	}
	return name + ".dat"
}

// warm returns the path of an input, which it builds if need be and reads into
// the page cache.
func (b *bench) warm(ctx context.Context, in input) (string, error) {
	path, err := b.build(ctx, in)
	if err != nil {
		return "", err
	}
	return path, copyFile(io.Discard, path)
}

func (b *bench) build(ctx context.Context, in input) (path string, err error) {
	folder := b.tiled
	if in.mixed {
		if b.mixed == "" {
			return "", fmt.Errorf("%w: no -mixed recording", errSkipped)
		}
		if !in.version6 {
			return b.mixed, nil
		}
		if folder, err = b.folderFor(b.mixed); err != nil {
			return "", err
		}
	}
	path = filepath.Join(folder, in.fileName())
	return path, buildIfMissing(path, func(draft string) error { return b.write(ctx, in, draft) })
}

func buildIfMissing(path string, write func(draft string) error) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	log.Print("building ", path)
	return writeAtomically(path, write)
}

// writeAtomically gives write a path in a folder of its own, and moves the file
// into place only if it succeeds.
func writeAtomically(path string, write func(draft string) error) error {
	scratch, err := os.MkdirTemp(filepath.Dir(path), "draft-")
	if err != nil {
		return err
	}
	draft := filepath.Join(scratch, filepath.Base(path))
	if err = write(draft); err == nil {
		err = os.Rename(draft, path)
	}
	return errors.Join(err, os.RemoveAll(scratch))
}

func (b *bench) write(ctx context.Context, in input, path string) error {
	if in.version6 {
		if err := needProgram("trace-cmd"); err != nil {
			return err
		}
		in.version6 = false
		original, err := b.build(ctx, in)
		if err != nil {
			return err
		}
		return convert(ctx, original, path, "6", "none")
	}
	// The main input is compressed by trace-cmd itself, as a real recording is.
	if in == tenMillion() && needProgram("trace-cmd") == nil {
		plain := path + ".plain"
		if err := b.generate(ctx, in, plain, false); err != nil {
			return err
		}
		return convert(ctx, plain, path, "7", "zstd")
	}
	return b.generate(ctx, in, path, true)
}

func (b *bench) generate(ctx context.Context, in input, path string, compressed bool) error {
	_, err := execute(ctx, filepath.Join(b.tools, "tracegen"), "-events", in.events, "-cpus", strconv.Itoa(in.cpus),
		"-instances", strconv.Itoa(in.instances), "-tasks", strconv.Itoa(in.tasks),
		"-uncompressed="+strconv.FormatBool(!compressed), b.source, path)
	return err
}

func convert(ctx context.Context, from, to, version, compression string) error {
	_, err := execute(ctx, "trace-cmd", "convert", "-i", from, "-o", to, "--file-version", version, "--compression", compression)
	return err
}

func needProgram(name string) error {
	if _, err := exec.LookPath(name); err != nil {
		return fmt.Errorf("%w: no %s", errSkipped, name)
	}
	return nil
}

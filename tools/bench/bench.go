//go:build linux

package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
)

// errSkipped marks what cannot be measured here, such as a peer that is not installed.
var errSkipped = errors.New("skipped")

// bench is one run of the benchmark. It remembers what several rows need.
type bench struct {
	config
	// tools holds the built programs, and tiled the inputs made from the source.
	tools, tiled string

	loads   map[input]loaded
	surveys map[input]survey
}

// work is what is measured together, and gives one or more rows. Its name is GROUP/NAME.
type work struct {
	name    string
	measure func(*bench, context.Context) ([]row, error)
}

func (c config) chosenWork() []work {
	all := slices.Concat(
		onShapes("load", (*bench).loadBesideFloor, allShapes()),
		[]work{
			{"load/100M", (*bench).scaleToHundredMillion},
			{"peers/kernelshark", (*bench).loadBesideKernelShark},
			{"peers/grep", (*bench).grep},
			{"peers/report", (*bench).report},
			{"peers/perf", (*bench).reportPerf},
			{"peers/flame", (*bench).foldSamples},
			{"peers/ctf", (*bench).reportCTF},
		},
		onShapes("analyses", (*bench).analyse, allShapes()),
		onShapes("questions", (*bench).questions, plainShapes()),
		onShapes("tables", (*bench).groupAndExport, plainShapes()),
		[]work{
			{"cache/100M", (*bench).reopen},
			{"select/events", (*bench).selections},
			{"select/filter", (*bench).fieldFilter},
			{"select/span", (*bench).span},
			{"formats/text", (*bench).loadText},
			{"formats/perfetto", (*bench).loadPerfetto},
			{"window/first", (*bench).firstPicture},
			{"window/plugins", (*bench).firstPictureWithPlugins},
		},
		onShapes("frames", (*bench).frames, allShapes()),
		[]work{
			{"frames/100M", (*bench).framesAtScale},
			{"huge/perfetto", (*bench).perfettoInBudget},
			{"huge/1G", (*bench).billionInBudget},
			{"huge/scale", (*bench).scaleToBillion},
		})
	return slices.DeleteFunc(all, func(w work) bool {
		return !c.rows.MatchString(w.name) || c.skip != nil && c.skip.MatchString(w.name)
	})
}

func newBench(ctx context.Context, c config) (*bench, error) {
	cache, err := filepath.Abs(c.cache)
	if err != nil {
		return nil, err
	}
	c.cache = cache
	b := &bench{
		config: c, tools: filepath.Join(cache, "tools"),
		loads: map[input]loaded{}, surveys: map[input]survey{},
	}
	if b.tiled, err = b.folderFor(c.source); err != nil {
		return nil, err
	}
	const generator = "./tools/generate/"
	_, err = execute(ctx, "go", "build", "-o", b.tools+"/", generator+"tracegen", generator+"floor")
	return b, err
}

// folderFor returns the folder for what is made from a trace, named by its content.
func (b *bench) folderFor(trace string) (string, error) {
	hash := sha256.New()
	if err := copyFile(hash, trace); err != nil {
		return "", err
	}
	folder := filepath.Join(b.cache, fmt.Sprintf("%.6x", hash.Sum(nil)))
	return folder, os.MkdirAll(folder, 0o755)
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}

// measure goes on after a failure, which becomes a row.
func (b *bench) measure(ctx context.Context) (all []row) {
	for _, w := range b.chosenWork() {
		if ctx.Err() != nil {
			break
		}
		log.Print("measuring ", w.name)
		// A machine's speed drifts, so a load is timed anew beside what it is compared with.
		clear(b.loads)
		rows, err := w.measure(b, ctx)
		if err != nil {
			rows = append(rows, row{work: w.name, err: err})
		}
		for _, r := range rows {
			log.Print("  ", r.markdown())
		}
		all = append(all, rows...)
	}
	return all
}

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

	loads      map[input]loaded
	surveys    map[input]survey
	engineRuns map[input]engineResult
}

// work is what is measured together, and gives one or more rows.
type work struct {
	name    string
	measure func(*bench, context.Context) ([]row, error)
	billion bool
}

func (c config) chosenWork() []work {
	all := []work{
		{name: "load/zstd", measure: (*bench).loadZstd},
		{name: "load/v6", measure: (*bench).loadVersion6},
		{name: "memory", measure: (*bench).peakMemory},
		{name: "grep", measure: (*bench).grepTiled},
		{name: "report", measure: (*bench).report},
		{name: "report/perf", measure: (*bench).reportPerf},
		{name: "flame", measure: (*bench).foldSamples},
		{name: "report/ctf", measure: (*bench).reportCTF},
		{name: "select", measure: (*bench).selections},
		{name: "filter", measure: (*bench).fieldFilter},
		{name: "span", measure: (*bench).span},
		{name: "window", measure: (*bench).firstPicture},
		{name: "paint", measure: (*bench).paintLanes},
		{name: "jump", measure: (*bench).jumpTiled},
		{name: "plugins", measure: (*bench).analyseTiled},
		{name: "plugins/window", measure: (*bench).firstPictureWithPlugins},
		{name: "scale/100M", measure: (*bench).scaleToHundredMillion},
	}
	for _, s := range otherShapes() {
		all = append(all, s.work()...)
	}
	all = append(all,
		work{name: "scale/1G", measure: (*bench).scaleToBillion, billion: true},
		work{name: "budget/1G", measure: (*bench).billionInBudget, billion: true})
	return slices.DeleteFunc(all, func(w work) bool { return !c.rows.MatchString(w.name) || w.billion && c.skipBillion })
}

func newBench(ctx context.Context, c config) (*bench, error) {
	cache, err := filepath.Abs(c.cache)
	if err != nil {
		return nil, err
	}
	c.cache = cache
	b := &bench{
		config: c, tools: filepath.Join(cache, "tools"),
		loads: map[input]loaded{}, surveys: map[input]survey{}, engineRuns: map[input]engineResult{},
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

//go:build linux

// Command bench measures tracefin beside its peers and prints a Markdown table.
// Run it with `make bench`, from the top of the repository.
//
// It exits with status 1 if a row failed or gave a wrong result. A missed target
// shows only in the table.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"syscall"
)

// config is the command line.
type config struct {
	source, mixed, perfetto, previous string
	cache, bin                        string
	rows, skip                        *regexp.Regexp
	list                              bool
	runs                              int
	probe                             string
}

func main() {
	log.SetFlags(0)
	c := config{rows: regexp.MustCompile("")}
	flag.StringVar(&c.source, "source", "testdata/sched-v7-zstd.dat", "the `trace` to tile; little-endian, with switches and wakeups")
	flag.StringVar(&c.mixed, "mixed", "", "a large real `trace` of mixed events, with zstd; without one its rows are skipped")
	flag.StringVar(&c.cache, "cache", ".bench", "the `folder` for inputs and tools")
	flag.StringVar(&c.bin, "bin", "bin", "the `folder` with tracefin and tracefin-nogui")
	flag.StringVar(&c.perfetto, "perfetto", "", "a real Perfetto `trace` with ftrace events, not compressed; without one its rows are skipped")
	flag.StringVar(&c.previous, "previous", "", "an earlier tracefin `program`, to compare the loading of text with")
	flag.Func("rows", "run only the rows whose name matches a `regexp`, such as '^(load|tables)/'; see -list", func(text string) (err error) {
		c.rows, err = regexp.Compile(text)
		return err
	})
	flag.Func("skip", "leave out the rows whose name matches a `regexp`, such as '^(peers|huge)/'", func(text string) (err error) {
		c.skip, err = regexp.Compile(text)
		return err
	})
	flag.BoolVar(&c.list, "list", false, "only list the names of the rows")
	flag.IntVar(&c.runs, "runs", 5, "take the median of this many runs, where they are short")
	flag.StringVar(&c.probe, "probe", "", "take the one in-process measurement that a JSON `request` names; bench runs itself so")
	if flag.Parse(); flag.NArg() > 0 || c.runs < 1 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(c); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(c config) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	switch {
	case c.probe != "":
		return serveProbe(ctx, c.probe)
	case c.list:
		for _, w := range c.chosenWork() {
			fmt.Println(w.name)
		}
		return nil
	case len(c.chosenWork()) == 0:
		return errors.New("no row matches; see -list")
	}
	b, err := newBench(ctx, c)
	if err != nil {
		return err
	}
	rows := b.measure(ctx)
	if err := b.emptyCache(); err != nil {
		return err
	}
	fmt.Print(b.describeSetting(), "\n", markdownTable(rows))
	for _, r := range rows {
		if r.failed() {
			return errors.New("some rows failed or were wrong")
		}
	}
	return ctx.Err()
}

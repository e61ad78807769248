package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/app/internal/export"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/stream"
)

type exportFlags struct {
	selection selectFlags
	format    export.Format
	out       string
	table     string
}

func (s *session) exportCommand() *cobra.Command {
	var f exportFlags
	command := &cobra.Command{
		Use:   "export [flags] -o OUT FILE...",
		Short: "Write the events as a smaller trace.dat, or for Perfetto or a database",
		Example: examples("tracefin export --from 102.5 --to 102.6 -o cut.dat trace.dat",
			"tracefin export --format chrome -o - trace.dat | gzip > trace.json.gz",
			"tracefin export --event 'sched_*' -o web1.parquet trace.dat"),
		Args:    needFiles,
		PreRunE: func(_ *cobra.Command, files []string) error { return s.checkExport(&f, files) },
		RunE:    work(func(ctx context.Context, files []string) error { return s.export(ctx, &f, files) }),
	}
	flags := command.Flags()
	f.selection.register(flags)
	flags.StringVar((*string)(&f.format), "format", "", "the `FORMAT`: dat, chrome, parquet or csv (default by the output's ending)")
	flags.StringVar(&f.table, "table", "", "write the table of this `NAME`, and not the events")
	flags.StringVarP(&f.out, "output", "o", "", "the `FILE` to write, or - for standard output")
	return command
}

func (s *session) checkExport(f *exportFlags, files []string) error {
	if err := checkOutput(f.out, files); err != nil {
		return err
	}
	switch f.format = cmp.Or(f.format, export.FormatOf(f.out)); {
	case f.format == "":
		return errors.New("name a --format, or end the output's name with .dat, .json, .parquet or .csv")
	case !slices.Contains(export.Formats(), f.format):
		return fmt.Errorf("--format %q is not dat, chrome, parquet or csv", f.format)
	case f.out == "-" && f.format == export.Dat:
		return export.ErrNeedsFile
	case f.out == "-" && f.format == export.Parquet && isTerminal(s.Stdout):
		return errors.New("a Parquet file cannot be written to a terminal: name a file with -o")
	}
	return nil
}

func (s *session) export(ctx context.Context, f *exportFlags, files []string) error {
	if f.table != "" {
		return s.exportTable(ctx, f, files)
	}
	f.selection.builtIn = f.format == export.Chrome
	return s.withTrace(ctx, files, func(trace *loader.Trace, all *stream.View) error {
		view, err := s.narrow(ctx, all, &f.selection)
		if err != nil {
			return err
		}
		job := export.Job{
			Format: f.format, Traces: []*loader.Trace{trace}, Whole: all, Selected: view,
			Limits: f.selection.Selection, Plugins: f.selection.results, Decor: f.selection.decor,
		}
		if err := job.Check(); err != nil {
			return err
		}
		// Even a cut needs the names that tasks were given before it.
		if err := s.index(ctx, all); err != nil {
			return err
		}
		return s.runExport(ctx, &job, f.out)
	})
}

func (s *session) runExport(ctx context.Context, job *export.Job, out string) error {
	var bar progress
	if out != "-" || isFile(s.Stdout) {
		bar = s.startProgress("exporting")
	}
	job.Progress = bar.set
	var notes []string
	err := writeOutput(ctx, out, func(ctx context.Context) (err error) {
		if out == "-" {
			// The Parquet library words a failed write in its own terms.
			err := job.Write(ctx, s)
			if failed, ok := errors.AsType[outputError](err); ok {
				return failed
			}
			return err
		}
		notes, err = job.Save(ctx, out)
		return err
	})
	bar.finish()
	for _, note := range notes {
		s.warn(note)
	}
	return err
}

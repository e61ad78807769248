package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
	"github.com/tracefin/tracefin/app/internal/export"
	"github.com/tracefin/tracefin/stream"
)

// exportTable is export --table.
func (s *session) exportTable(ctx context.Context, f *exportFlags, files []string) error {
	if f.format != export.Parquet && f.format != export.CSV {
		return usageError{errors.New("--table can be written only as parquet or csv")}
	}
	return s.withView(ctx, files, func(all *stream.View) error {
		t, err := s.selectedTable(ctx, all, &f.selection, f.table)
		if err != nil {
			return err
		}
		return writeOutput(ctx, f.out, func(ctx context.Context) error {
			if f.out == "-" {
				return export.WriteTable(ctx, s, t, f.format)
			}
			return atomicfile.Stream(f.out, 0o666, func(w atomicfile.Writer) error {
				return cmp.Or(export.WriteTable(ctx, w, t, f.format), ctx.Err())
			})
		})
	})
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/app/internal/atomicfile"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/picture"
)

// The limits on a picture's sides, in pixels.
const (
	minSide = 64
	maxSide = 16384
)

// renderFlags are render's own flags.
type renderFlags struct {
	output string
	// size has no height unless the user gave one.
	size image.Point
	dark bool
}

func (s *session) renderCommand() *cobra.Command {
	var selection selectFlags
	options := renderFlags{size: image.Pt(1600, 0)}
	command := &cobra.Command{
		Use:   "render [flags] -o OUT.png FILE...",
		Short: "Draw the timeline into a PNG",
		Long: "Draw the timeline into a PNG. --stream and --cpu choose the lanes, and --from and --to the times.\n" +
			"The other flags choose which events get ticks: the bars always show who was running.\n" +
			"--plugin adds that plugin's lanes, and with it --pid adds the tasks' own.",
		Example: examples("tracefin render -o trace.png trace.dat",
			"tracefin render --from 102.5 --to 102.6 --size 1920x600 -o close.png trace.dat"),
		Args: needFiles,
		PreRunE: func(_ *cobra.Command, files []string) error {
			if options.output == "-" && isTerminal(s.Stdout) {
				return errors.New("a picture cannot be written to a terminal: name a file with -o")
			}
			return checkOutput(options.output, files)
		},
		RunE: work(func(ctx context.Context, files []string) error {
			return s.withView(ctx, files, func(all *stream.View) error {
				view, err := s.narrow(ctx, all, &selection)
				if err != nil {
					return err
				}
				// A bar must not cross a gap that only the analyses find.
				s.analysisOf(all).Index = true
				sets, err := s.tables(ctx, all)
				if err != nil {
					return err
				}
				if err := s.index(ctx, view); err != nil {
					return err
				}
				return s.render(ctx, view, sets, &selection, options)
			})
		}),
	}
	flags := command.Flags()
	selection.register(flags)
	flags.StringVarP(&options.output, "output", "o", "", "write the picture to this `FILE`, or to standard output for -")
	flags.Func("size", "the picture's size, as `WxH` (default 1600 wide, and as high as the lanes need)", func(text string) (err error) {
		options.size, err = parseSize(text)
		return err
	})
	flags.BoolVar(&options.dark, "dark", false, "use the dark colours")
	return command
}

func parseSize(text string) (image.Point, error) {
	w, h, _ := strings.Cut(strings.ToLower(text), "x")
	width, widthErr := strconv.Atoi(w)
	height, heightErr := strconv.Atoi(h)
	if widthErr != nil || heightErr != nil {
		return image.Point{}, errors.New("it is not a size such as 1920x1080")
	}
	if min(width, height) < minSide || max(width, height) > maxSide {
		return image.Point{}, fmt.Errorf("each side must be from %d to %d", minSide, maxSide)
	}
	return image.Pt(width, height), nil
}

func (s *session) render(ctx context.Context, view *stream.View, sets []*tables.Set, selection *selectFlags, flags renderFlags) error {
	const leastHeight, mostTasks = 120, 64
	options := picture.Options{Span: shownSpan(*selection.Span, view.Extent()), Dark: flags.dark, Analyses: selection.results, Tables: sets}
	if len(selection.named) > 0 {
		options.Tasks = selection.PIDs[:min(len(selection.PIDs), mostTasks)]
	}
	painter, size := picture.NewPainter(), flags.size
	if size.Y == 0 {
		size.Y = min(max(painter.Height(view, options), leastHeight), maxSide)
	}
	img := image.NewRGBA(image.Rectangle{Max: size})
	if result := painter.Draw(ctx, img, view, options); result.Height > size.Y {
		s.warn(fmt.Sprintf("some lanes do not fit: they need a height of %d", result.Height))
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return writeOutput(ctx, flags.output, func(ctx context.Context) error {
		if flags.output == "-" {
			return png.Encode(s, img)
		}
		return atomicfile.Stream(flags.output, 0o666, func(w atomicfile.Writer) error { return cmp.Or(png.Encode(w, img), ctx.Err()) })
	})
}

// shownSpan fills the open ends of the span asked for from the trace's extent.
// It returns nil for the whole trace.
func shownSpan(asked, extent model.Span) *model.Span {
	if asked == model.AllTime() || extent.Empty() {
		return nil
	}
	if asked.First == model.MinTime {
		asked.First = min(extent.First, asked.Last)
	}
	if asked.Last == model.MaxTime {
		asked.Last = max(extent.Last, asked.First)
	}
	return &asked
}

//go:build linux

package main

import (
	"bytes"
	"context"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/widgets/picture"
)

// samples is how many frames or jumps a 99th percentile is taken of.
const samples = 500

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func percentile99(times []duration) duration {
	slices.Sort(times)
	return times[(len(times)*99+99)/100-1]
}

// painting holds 99th percentiles.
type painting struct {
	// First is the frame that the window shows at once, coarse where blocks are not
	// at hand. UntilExact then waits for those, and Exact draws with them at hand.
	First, UntilExact, Exact duration
	Faults                   int64
}

func measurePainting(ctx context.Context, view *stream.View) (p painting) {
	screen := image.Rect(0, 0, 1920, 1080)
	img, again := image.NewRGBA(screen), image.NewRGBA(screen)
	painter, random := picture.NewPainter(), seeded()
	done, cancel := context.WithCancel(ctx)
	cancel()
	// The window has its glyphs and its image in memory before the user zooms.
	painter.Draw(done, img, view, picture.Options{})
	painter.Draw(done, again, view, picture.Options{})

	var first, untilExact, exact []duration
	for range samples {
		span := randomZoom(random, view.Extent())
		draw := func(ctx context.Context, into *image.RGBA, times *[]duration) bool {
			start := time.Now()
			result := painter.Draw(ctx, into, view, picture.Options{Span: &span})
			*times = append(*times, since(start))
			return result.Exact
		}
		draw(done, img, &first)
		decoded, repeated := draw(ctx, img, &untilExact), draw(ctx, again, &exact)
		if !decoded || !repeated || !bytes.Equal(img.Pix, again.Pix) {
			p.Faults++
		}
	}
	p.First, p.UntilExact, p.Exact = percentile99(first), percentile99(untilExact), percentile99(exact)
	return p
}

// randomZoom makes every order of magnitude as likely, from the closest zoom to
// the whole extent.
func randomZoom(random *rand.Rand, extent model.Span) model.Span {
	const closest = 10
	whole := extent.Last - extent.First + 1
	length := min(model.Time(closest*math.Pow(float64(whole)/closest, random.Float64())), whole)
	first := extent.First + model.Time(random.Int64N(int64(whole-length+1)))
	return model.Span{First: first, Last: first + length - 1}
}

type jumping struct {
	// Time is the 99th percentile.
	Time   duration
	Faults int64
}

func measureJumping(view *stream.View) (j jumping) {
	const screenful = 50
	random, total := seeded(), view.RowCount()
	var times []duration
	for range samples {
		n, start := random.Int64N(total), time.Now()
		rows := view.Rows(n, screenful)
		times = append(times, since(start))
		if int64(len(rows)) != min(screenful, total-n) {
			j.Faults++
		} else if number, ok := view.RowNumber(rows[0]); !ok || number != n {
			j.Faults++
		}
	}
	j.Time = percentile99(times)
	return j
}

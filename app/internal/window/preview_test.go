package window

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const text = testdata + "text/mixed.txt.zst"

// openSlowly opens a file as far as its preview. The rest follows the result, or fails with its error.
func (d *desk) openSlowly(path string) (finish func(error)) {
	outcome := make(chan error, 1)
	d.w.openBy(Request{Files: []string{path}}, func(ctx context.Context, request Request) (*opening, error) {
		select {
		case <-ctx.Done():
		case err := <-outcome:
			if err != nil {
				return nil, err
			}
		}
		return d.w.readRequest(context.Background(), request)
	}, 20_000)
	d.Wait(time.Second)
	require.NotNil(d.t, d.w.preview)
	return func(err error) {
		outcome <- err
		d.Settle()
	}
}

func TestAPreviewAnswersNothingAndGivesWayToTheWholeTrace(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		finish := d.openSlowly(text)
		d.Sees(previewWarning, "Opening")
		assert.Contains(t, d.Window.Title(), "(preview)")
		for _, answer := range []string{"Export…", "Save the Session…", "Findings Panel", "SQL Panel"} {
			assert.NotContains(t, d.MenuItems(), answer)
		}
		d.SeesNo("Why late?")
		d.Press("Home")
		d.choose("Zoom In")
		before := d.state()
		require.NotNil(t, before.View)
		require.NotNil(t, before.Selected)

		finish(nil)
		d.SeesNo(previewWarning)
		d.SeesNo("Opening")
		d.Sees("3,117 events", "Why late?")
		assert.Contains(t, d.MenuItems(), "Findings Panel")
		assert.Len(t, d.w.tabs, 1)
		assert.Equal(t, before.View, d.state().View)
		assert.Equal(t, before.Selected, d.state().Selected)
	})
}

func TestAPreviewEndsWithItsOpening(t *testing.T) {
	atDesk(t, func(t *testing.T, d *desk) {
		for _, end := range []func(finish func(error)){
			func(func(error)) { d.Tap("Cancel") },
			func(func(error)) { d.Press("Ctrl+W") },
			func(finish func(error)) {
				finish(errors.New("the disk is full"))
				d.Sees("the disk is full")
				d.Press("Escape")
			},
		} {
			end(d.openSlowly(text))
			d.Wait(time.Second)
			d.SeesNo(previewWarning)
			d.SeesNo("Opening")
			assert.Empty(t, d.w.tabs)
			assert.False(t, d.w.hasLastSession())
		}
		d.openSlowly(text)
		d.openFiles(tiny)
		assert.Len(t, d.w.tabs, 1)
		d.Sees("9 events")
	})
}

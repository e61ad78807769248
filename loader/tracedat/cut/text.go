package cut

import (
	"context"
	"io"

	"github.com/tracefin/tracefin/loader/tracedat/internal/container"
)

func (c *cutter) writeText(ctx context.Context, w io.Writer, p part) error {
	text, _ := c.file.LatencyText(ctx, p.buffer, &container.TextTally{}) // Making the streams has noted any damage.
	_, err := w.Write(text)
	return err
}

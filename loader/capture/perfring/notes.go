package perfring

import (
	"slices"

	"github.com/tracefin/tracefin/loader/capture"
)

// notes holds what the user is to be told, once each.
type notes struct {
	all  []string
	sent int
}

func (n *notes) add(note string) {
	if !slices.Contains(n.all, note) {
		n.all = append(n.all, note)
	}
}

func (n *notes) send(sink capture.Sink) error {
	for ; n.sent < len(n.all); n.sent++ {
		if err := sink.Note(n.all[n.sent]); err != nil {
			return err
		}
	}
	return nil
}

//go:build !linux

package recorder

import (
	"context"
	"errors"

	"github.com/tracefin/tracefin/loader/capture"
)

var errNotLinux = errors.New("only Linux can be recorded: name a Linux machine to reach over ssh")

// Record fails, since this is not Linux.
func Record(context.Context, capture.Setup, Control, capture.Sink) error { return errNotLinux }

// Describe fails, since this is not Linux.
func Describe() (capture.Catalog, error) { return capture.Catalog{}, errNotLinux }

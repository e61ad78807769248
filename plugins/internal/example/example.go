// Package example gives the examples what a test would have.
package example

import (
	"context"
	"log"
	"testing"

	"github.com/tracefin/tracefin/internal/testrecordings"
	"github.com/tracefin/tracefin/stream"
)

// Open returns a stand-in for a test's t, and the streams of a recording in testdata.
// Those of your own trace come from loader.Open.
func Open(name string) (testing.TB, []*stream.Stream) {
	return standIn{}, testrecordings.Open(standIn{}, name)
}

type standIn struct{ testing.TB }

func (standIn) Helper()                           {}
func (standIn) Cleanup(func())                    {}
func (standIn) Name() string                      { return "example" }
func (standIn) Context() context.Context          { return context.Background() }
func (standIn) Fatal(args ...any)                 { log.Panic(args...) }
func (standIn) Fatalf(format string, args ...any) { log.Panicf(format, args...) }
func (standIn) Errorf(format string, args ...any) { log.Panicf(format, args...) }

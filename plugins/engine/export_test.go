package engine

import "testing"

// ShowEveryRound makes [Analysis.Filling] wait for nothing, until the test ends.
func ShowEveryRound(t *testing.T) {
	usual := fillingInterval
	fillingInterval = -1
	t.Cleanup(func() { fillingInterval = usual })
}

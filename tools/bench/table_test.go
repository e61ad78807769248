//go:build linux

package main

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRowTellsWhetherItsTargetHolds(t *testing.T) {
	for _, c := range []struct {
		row    row
		want   string
		failed bool
	}{
		{row{target: fasterBy(4)}, "peer: 2.00 s | 4.0x faster | ≥ 4x faster | met", false},
		{row{target: fasterBy(5)}, "peer: 2.00 s | 4.0x faster | ≥ 5x faster | **missed**", false},
		{row{target: atMost(0.25)}, "peer: 2.00 s | 0.25x | ≤ 0.25x | met", false},
		{row{target: atMost(0.2)}, "peer: 2.00 s | 0.25x | ≤ 0.2x | **missed**", false},
		{row{}, "peer: 2.00 s | 0.25x |  | ", false},
		{row{target: atMost(1), wrong: agree("hits", 1, 2)}, "peer: 2.00 s | 0.25x | ≤ 1x | **wrong**: hits: 1 against 2", true},
		{row{err: fmt.Errorf("%w: no peer", errSkipped), wrong: agree("hits", 1, 0)}, " |  |  | skipped: no peer", false},
		{row{err: errors.New("a|b\nc")}, ` |  |  | **failed**: a\|b; c`, true},
	} {
		r := c.row
		r.work, r.ours, r.against, r.baseline = "load", duration(time.Second/2), "peer", duration(2*time.Second)
		assert.Equal(t, "| load | 500 ms | "+c.want+" |", r.markdown())
		assert.Equal(t, c.failed, r.failed())
	}
}

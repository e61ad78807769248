package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheExamplesOfTablesRun(t *testing.T) {
	for _, line := range foundIn(t, "tables.md", `(?m)^(tracefin .*)$`) {
		assert.True(t, runExample(t, line), line)
	}
}

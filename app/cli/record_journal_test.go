package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAVersion1JournalSaysWhatTraceCmdSaidOfItsSavedFile(t *testing.T) {
	text, err := zstd.DecodeTo(nil, read(t, "../../testdata/journal/v1.report.zst"))
	require.NoError(t, err)
	_, want, _ := strings.Cut(string(text), "\n")
	// trace-cmd knows a task only by its last name.
	name := regexp.MustCompile(`(?m)^(irqs:)? *\S+(-\d+ +\[)`)
	got := output(t, "report", "-t", "../../testdata/journal/v1.journal.zst")
	require.Contains(t, got, "irqs:")
	assert.Equal(t, name.ReplaceAllString(want, "$1$2"), name.ReplaceAllString(got, "$1$2"))
}

package cli

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// typeset returns a page as a terminal shows it, each paragraph on one line.
func typeset(t *testing.T, page string) string {
	if _, err := exec.LookPath("groff"); err != nil {
		require.Empty(t, os.Getenv("CI"), "%v: run scripts/need.sh test", err)
		t.Skipf("%v: run scripts/need.sh test", err)
	}
	var warnings strings.Builder
	groff := exec.Command("groff", "-man", "-Tutf8", "-ww", "-P-cbou")
	groff.Stdin, groff.Stderr = strings.NewReader(page), &warnings
	text, err := groff.Output()
	require.NoError(t, err)
	assert.Empty(t, warnings.String())
	return oneLine(string(text))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestTheManPageHoldsAllOfTheHelp(t *testing.T) {
	text := typeset(t, manual((&session{}).rootCommand()))
	for _, command := range shownCommands() {
		assert.Contains(t, text, oneLine(command.Long))
		assert.Contains(t, text, oneLine(command.Example))
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			value, meaning := pflag.UnquoteUsage(flag)
			assert.Equal(t, !flag.Hidden, strings.Contains(text, oneLine("--"+flag.Name+" "+value+" "+meaning)), flag.Name)
		})
	}
}

func TestTextStaysTextInRoff(t *testing.T) {
	const text = ".dat files\n'quoted' \\fB a-b ~ ^ `c`\n.so missing"
	var page roff
	page.request("TH A 1\n.SH B")
	page.text(text)
	assert.Contains(t, typeset(t, page.String()), oneLine(text))
}

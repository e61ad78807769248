package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader"
)

// shownCommands returns the commands that the help lists.
func shownCommands() []*cobra.Command {
	root := (&session{}).rootCommand()
	return append(slices.DeleteFunc(root.Commands(), func(c *cobra.Command) bool { return c.Hidden }), root)
}

func TestTheExamplesInTheHelpRun(t *testing.T) {
	for _, command := range shownCommands() {
		assert.Contains(t, command.Example, command.CommandPath()+" ", "the help has no example")
		for line := range strings.Lines(command.Example) {
			require.True(t, runExample(t, line), "%q does not run tracefin", line)
		}
	}
}

func TestTheExamplesInTheManualRun(t *testing.T) {
	for _, page := range []string{"README.md", "docs/command-line.md", "docs/install.md"} {
		text, err := os.ReadFile(filepath.Join("..", "..", page))
		require.NoError(t, err)
		ran := 0
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(text, -1) {
			for line := range strings.Lines(strings.ReplaceAll(string(block[1]), "\\\n", "")) {
				if runExample(t, line) {
					ran++
				}
			}
		}
		assert.Positive(t, ran, page)
	}
}

var (
	shellWord = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	quoted    = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
	// inSample turns the times and the tasks that examples make up into those of player.dat.
	inSample = strings.NewReplacer(" 102.", " 5.", " 812 ", " 134 ", "--task sleep", "--pid 134")
)

// argumentsIn returns tracefin's arguments in a line for a shell, if it runs tracefin.
func argumentsIn(line string) (arguments []string, runs bool) {
	starts := true
	for _, word := range shellWord.FindAllString(inSample.Replace(line), -1) {
		ends := slices.Contains([]string{"|", ">", "<", "&", "&&"}, word)
		switch {
		case word[0] == '#' || runs && ends:
			return arguments, runs
		case runs:
			arguments = append(arguments, quoted.ReplaceAllString(word, "$1$2"))
		default:
			runs = starts && filepath.Base(word) == "tracefin"
			starts = ends || word == "sudo"
		}
	}
	return arguments, runs
}

// runExample runs a line in a folder where each trace that it names is player.dat.
func runExample(t *testing.T, line string) (runs bool) {
	arguments, runs := argumentsIn(line)
	if !runs {
		return false
	}
	t.Run(strings.TrimSpace(line), func(t *testing.T) {
		command, rest, err := (&session{}).rootCommand().Find(arguments)
		require.NoError(t, err)
		if command.Name() == "record" { // It would trace this machine.
			require.NoError(t, command.ParseFlags(rest))
			require.NoError(t, command.ValidateArgs(command.Flags().Args()))
			require.NoError(t, command.ValidateFlagGroups())
			return
		}
		recording := "manual/player.dat"
		if command.Name() == "flame" { // It needs stacks.
			recording = "stacks.dat"
		}
		sample, err := os.ReadFile("../../testdata/" + recording)
		require.NoError(t, err)
		t.Chdir(t.TempDir())
		t.Setenv("XDG_CONFIG_HOME", t.TempDir())
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
		var written string
		for i, argument := range arguments {
			if i > 0 && arguments[i-1] == "-o" {
				written = argument
			} else if ending := filepath.Ext(argument); ending == ".dat" || ending == ".data" {
				require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(".", argument)), 0o700))
				require.NoError(t, os.WriteFile(filepath.Join(".", argument), sample, 0o600))
			}
		}
		var stdout, stderr strings.Builder
		window := func(request WindowRequest) error {
			stdout.WriteString("a window")
			trace, err := loader.Open(t.Context(), request.Files...)
			if err != nil {
				return err
			}
			return trace.Close()
		}
		assert.Zero(t, Program{Stdout: &stdout, Stderr: &stderr, Window: window}.Run(t.Context(), arguments))
		assert.Empty(t, stderr.String())
		if written == "" || written == "-" {
			assert.NotEmpty(t, stdout.String())
		} else {
			assert.FileExists(t, written)
		}
	})
	return true
}

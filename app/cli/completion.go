package cli

import (
	"context"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracefin/tracefin/app/internal/pluginset"
	"github.com/tracefin/tracefin/loader"
	"github.com/tracefin/tracefin/stream"
)

// completionCommand stands in for cobra's, whose help has no examples.
func (s *session) completionCommand() *cobra.Command {
	command := &cobra.Command{
		Use:       "completion bash|zsh|fish|powershell",
		Short:     "Print the script that completes tracefin's arguments in a shell",
		Example:   examples("tracefin completion bash > ~/.local/share/bash-completion/completions/tracefin", "tracefin completion fish | source"),
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
	}
	command.RunE = work(func(_ context.Context, shell []string) error {
		root := command.Root()
		return map[string]func(io.Writer) error{
			"bash":       func(w io.Writer) error { return root.GenBashCompletionV2(w, true) },
			"zsh":        root.GenZshCompletion,
			"fish":       func(w io.Writer) error { return root.GenFishCompletion(w, true) },
			"powershell": root.GenPowerShellCompletionWithDesc,
		}[shell[0]](s)
	})
	return command
}

// addCompletions gives every flag that takes a value what a shell should offer.
func addCompletions(root *cobra.Command) {
	// Without this the root would offer subcommands, and never files.
	root.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		register := func(flag *pflag.Flag) {
			if flag.NoOptDefVal == "" {
				// It refuses only a flag whose command has chosen for itself.
				_ = command.RegisterFlagCompletionFunc(flag.Name, completionOf(flag))
			}
		}
		command.Flags().VisitAll(register)
		command.PersistentFlags().VisitAll(register)
	}
}

// choices finds the values that a flag's help lists, as in "the FORMAT: text, jsonl or csv".
var choices = regexp.MustCompile(`(?::|such as) ([\w-]+(?:(?:,| or) [\w-]+)+)(?:$| \(|;)`)

// completionOf reads the flag's help only when a shell asks, since every run registers every flag.
func completionOf(flag *pflag.Flag) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		return chooseCompletion(flag)(command, args, typed)
	}
}

func chooseCompletion(flag *pflag.Flag) cobra.CompletionFunc {
	value, help := pflag.UnquoteUsage(flag)
	listed := choices.FindStringSubmatch(help)
	switch {
	case flag.Name == "plugin":
		return pluginNames(cobra.ShellCompDirectiveDefault)
	case flag.Name == "no-plugin":
		return pluginNames(cobra.ShellCompDirectiveNoFileComp)
	case flag.Name == "table":
		return offer(append(canonicalTables(), "event")...)
	case flag.Name == "memory":
		return offer("256M", "512M", "1G", "2G", "4G", "8G")
	case value == "WxH":
		return offer("1280x720", "1920x1080", "3840x2160")
	case flag.Name == "stream":
		return fromTrace(func(s *stream.Stream, found map[string]bool) { found[s.Name] = true })
	case flag.Name == "event":
		return fromTrace(func(s *stream.Stream, found map[string]bool) {
			for _, t := range s.Types {
				found[t.Name] = true
			}
		})
	case flag.Name == "cpu":
		return fromTrace(func(s *stream.Stream, found map[string]bool) {
			for _, cpu := range s.CPUs {
				found[strconv.Itoa(cpu.Number)] = true
			}
		})
	case listed != nil:
		return offer(strings.Split(strings.Replace(listed[1], " or ", ", ", 1), ", ")...)
	case value == "FILE" || value == "PATH":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return cobra.NoFileCompletions
}

func offer(values ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		return startingWith(typed, values), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// plainWord is what may be offered: names come from traces and files, and a shell
// may expand what it is given.
var plainWord = regexp.MustCompile(`^[\w./:+-]+$`)

func startingWith(typed string, values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return !strings.HasPrefix(value, typed) || !plainWord.MatchString(value)
	})
}

// tableOrFile completes the arguments of table. With nothing to offer, a shell offers files.
func tableOrFile(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return startingWith(typed, append(canonicalTables(), "event")), cobra.ShellCompDirectiveDefault
}

func pluginNames(otherwise cobra.ShellCompDirective) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		var names []string
		if set, err := pluginset.Load(pluginset.Request{BuiltIn: true, Folder: pluginset.UserFolder()}); err == nil {
			for _, p := range set.Plugins() {
				names = append(names, p.Name)
			}
		}
		return startingWith(typed, names), otherwise
	}
}

// fromTrace offers names from the traces that are already on the command line. It
// leaves pipes unread, and gives up on a file that is slow to open.
func fromTrace(collect func(s *stream.Stream, found map[string]bool)) cobra.CompletionFunc {
	const patience = 2 * time.Second
	isStored := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && path != loader.StandardInput && (info.Mode().IsRegular() || info.IsDir())
	}
	return func(command *cobra.Command, files []string, typed string) ([]string, cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), patience)
		defer cancel()
		found := map[string]bool{}
		if trace, err := loader.Open(ctx, slices.DeleteFunc(files, func(path string) bool { return !isStored(path) })...); err == nil {
			for _, s := range trace.Streams() {
				collect(s, found)
			}
			_ = trace.Close() // It was only read.
		}
		return startingWith(typed, slices.Sorted(maps.Keys(found))), cobra.ShellCompDirectiveNoFileComp
	}
}

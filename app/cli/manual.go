package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tracefin/tracefin/app/internal/release"
)

func (s *session) manualCommand() *cobra.Command {
	command := &cobra.Command{
		Use:               "manual",
		Short:             "Print the man page, as roff",
		Example:           examples("tracefin manual | man -l -"),
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.RunE = work(func(context.Context, []string) error { return s.write([]byte(manual(command.Root()))) })
	return command
}

// manual makes one page of all the commands' help.
func manual(root *cobra.Command) string {
	var (
		page     roff
		commands []*cobra.Command
	)
	for _, command := range root.Commands() {
		if command.IsAvailableCommand() {
			commands = append(commands, command)
		}
	}
	page.request(`TH TRACEFIN 1 "" "tracefin %s" "User Commands"`, release.Version)
	page.request("nr HY 0\n.nh\n.ad l\n.SH NAME")
	page.text(root.Name() + " - " + strings.ToLower(root.Short[:1]) + root.Short[1:])
	page.request("SH SYNOPSIS")
	page.usage(root)
	for _, command := range commands {
		page.usage(command)
	}
	page.request("SH DESCRIPTION")
	page.command(root)
	page.request("SH COMMANDS")
	for _, command := range commands {
		page.request("SS %s", command.Name())
		page.usage(command)
		page.command(command)
	}
	page.request("SH EXIT STATUS")
	page.item(fmt.Sprint(exitDone), "Done.")
	page.item(fmt.Sprint(exitFailed), "Failed, or done without a plugin that failed.")
	page.item(fmt.Sprint(exitUsage), "Wrong usage.")
	page.item(fmt.Sprint(exitDamaged), "Done, on the intact part of a damaged input.")
	page.item(fmt.Sprint(exitSlower), "Done, and diff found a slowdown beyond --fail-over.")
	page.request("SH FILES")
	page.item("$XDG_CONFIG_HOME/tracefin", "The settings, and in plugins/ the scripts that always run. By default below ~/.config.")
	page.item("$XDG_STATE_HOME/tracefin", "The last session. By default below ~/.local/state.")
	page.item("$XDG_CACHE_HOME/tracefin", "A copy of the sample trace. By default below ~/.cache.")
	page.request("SH SEE ALSO")
	page.request("BR trace\\-cmd (1),\n.BR perf (1)\n.PP")
	page.text("The window, filters, plugins and formats are described in share/doc/tracefin, below the prefix that tracefin is installed in.")
	return page.String()
}

// roff is a page in the man macros.
type roff struct{ strings.Builder }

// Unescaped, these would be set as typographic marks, which a shell does not take.
var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n.", "\n\\&.")

func (r *roff) request(format string, values ...any) {
	fmt.Fprintf(&r.Builder, "."+format+"\n", values...)
}

func (r *roff) text(text string) { r.WriteString(roffEscapes.Replace("\n" + text + "\n")[1:]) }

func (r *roff) item(term, meaning string) {
	r.request("TP\n.B %s", roffEscapes.Replace(term))
	r.text(meaning)
}

func (r *roff) usage(command *cobra.Command) {
	r.request("SY \"%s\"", command.CommandPath())
	if _, arguments, found := strings.Cut(command.Use, " "); found {
		r.text(arguments)
	}
	r.request("YS")
}

func (r *roff) command(command *cobra.Command) {
	r.request("PP")
	r.text(cmp.Or(command.Long, command.Short+"."))
	own := command.LocalFlags()
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden && own.Lookup(flag.Name) != nil && flag.Name != "help" {
			r.flag(flag)
		}
	})
	r.request("PP\nExamples:\n.PP\n.EX")
	r.text(command.Example)
	r.request("EE")
}

func (r *roff) flag(flag *pflag.Flag) {
	term := "--" + flag.Name
	if flag.Shorthand != "" {
		term = "-" + flag.Shorthand + ", " + term
	}
	value, meaning := pflag.UnquoteUsage(flag)
	switch flag.DefValue {
	case "", "0", "0s", "false", "[]":
	default:
		meaning += " (default " + flag.DefValue + ")"
	}
	r.item(strings.TrimSpace(term+" "+value), meaning)
}

package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/app/internal/cache"
	"github.com/tracefin/tracefin/app/internal/pluginset"
	"github.com/tracefin/tracefin/app/internal/quantity"
	"github.com/tracefin/tracefin/app/internal/settings"
	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins"
)

// WindowRequest is what the command line asks of the window.
type WindowRequest struct {
	// Files holds the traces to merge. With Session or Last they are appended to it.
	Files []string
	// Session is a session file to open, and Last asks for the last session.
	Session string
	Last    bool
	// CPUs, PIDs and Tasks choose the lanes.
	CPUs  []int
	PIDs  []model.PID
	Tasks []string
	// Memory is the budget in bytes, or 0 for the user's setting.
	Memory int64
	// Symbols holds the paths to look for symbols in, before those of the settings.
	Symbols []string
	// Cache is where to open traces through.
	Cache cache.Folder
	// Plugins holds those to start with. WatchPlugins passes them to a function
	// again whenever a script changes, until its context ends.
	Plugins      []*plugins.Plugin
	WatchPlugins func(ctx context.Context, changed func([]*plugins.Plugin))
}

// makeWindowCommand gives the root command KernelShark's flags.
func (s *session) makeWindowCommand(root *cobra.Command) {
	var (
		request          WindowRequest
		inputs, appended []string
		wanted           = pluginset.Request{BuiltIn: true, Folder: pluginset.UserFolder()}
	)
	flags := root.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&inputs, "input", "i", nil, "open this `FILE`")
	flags.StringArrayVarP(&appended, "append", "a", nil, "merge this `FILE` with the others; may be repeated")
	flags.StringVarP(&request.Session, "session", "s", "", "open a session `FILE`, tracefin's or KernelShark's")
	flags.BoolVarP(&request.Last, "last", "l", false, "restore the last session")
	flags.Func("cpu", "show lanes only for the CPUs in a `LIST` such as 0,2-3", func(list string) (err error) {
		request.CPUs, err = quantity.AppendList(request.CPUs, list)
		return err
	})
	flags.Func("pid", "show lanes for the tasks in this `LIST` of pids", func(list string) (err error) {
		request.PIDs, err = quantity.AppendList(request.PIDs, list)
		return err
	})
	flags.StringSliceVar(&request.Tasks, "task", nil, "show lanes for the tasks of these `NAMES`, separated by commas")
	flags.StringArrayVarP(&wanted.Add, "plugin", "p", nil, "add the script in this `FILE`; may be repeated")
	flags.StringArrayVarP(&wanted.Remove, "no-plugin", "u", nil, "leave out the plugin of this `NAME`; may be repeated")
	flags.StringArrayVar(&wanted.Params, "param", nil, paramUsage)
	root.MarkFlagsMutuallyExclusive("session", "last")
	root.RunE = work(func(_ context.Context, files []string) error {
		if s.Window == nil {
			return usageError{errors.New("this build has no window: use one of its subcommands")}
		}
		set, err := pluginset.Load(wanted)
		if err != nil {
			return usageError{err}
		}
		request.Plugins, request.WatchPlugins = set.Plugins(), set.Watch
		request.Files, request.Memory = slices.Concat(inputs, files, appended), int64(s.memory)
		saved, _ := settings.UserFile().Load() // The window tells of a fault in them.
		request.Cache = s.cacheFolder(saved)
		if err := s.checkSymbols(); err != nil {
			return err
		}
		request.Symbols = s.symbols
		return s.Window(request)
	})
}

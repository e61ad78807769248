package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/model"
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
}

// makeWindowCommand gives the root command KernelShark's flags.
func (s *session) makeWindowCommand(root *cobra.Command) {
	var (
		request          WindowRequest
		inputs, appended []string
	)
	flags := root.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&inputs, "input", "i", nil, "open this `FILE`")
	flags.StringArrayVarP(&appended, "append", "a", nil, "merge this `FILE` with the others; may be repeated")
	flags.StringVarP(&request.Session, "session", "s", "", "open a session `FILE`, tracefin's or KernelShark's")
	flags.BoolVarP(&request.Last, "last", "l", false, "restore the last session")
	flags.Func("cpu", "show lanes only for the CPUs in a `LIST` such as 0,2-3", func(list string) (err error) {
		request.CPUs, err = appendList(request.CPUs, list)
		return err
	})
	flags.Func("pid", "show lanes for the tasks in this `LIST` of pids", func(list string) (err error) {
		request.PIDs, err = appendList(request.PIDs, list)
		return err
	})
	flags.StringSliceVar(&request.Tasks, "task", nil, "show lanes for the tasks of these `NAMES`, parted by commas")
	root.MarkFlagsMutuallyExclusive("session", "last")
	root.RunE = work(func(_ context.Context, files []string) error {
		if s.Window == nil {
			return usageError{errors.New("this build has no window: use info, report or render")}
		}
		request.Files, request.Memory = slices.Concat(inputs, files, appended), int64(s.memory)
		return s.Window(request)
	})
}

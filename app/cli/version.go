package cli

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracefin/tracefin/app/internal/release"
)

// version starts with the release's number, which scripts may take.
func (s *session) version() string {
	facts := []string{runtime.GOOS + "/" + runtime.GOARCH, runtime.Version()}
	if commit := release.Commit(); commit != "" {
		facts = append(facts, "commit "+commit)
	}
	if s.Window == nil {
		facts = append(facts, "no window")
	}
	return fmt.Sprintf("%s (%s)", release.Version, strings.Join(facts, ", "))
}

func (s *session) licencesCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "licences",
		Aliases:           []string{"licenses"},
		Short:             "Print the licences of the libraries and fonts that are built in",
		Example:           examples("tracefin licences | less"),
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              work(func(context.Context, []string) error { return s.write([]byte(release.Notices())) }),
	}
}

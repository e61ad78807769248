package cli

import "github.com/spf13/cobra"

func (s *session) renderCommand() *cobra.Command { return &cobra.Command{Use: "render"} }

//go:build nogui

package app

import "github.com/tracefin/tracefin/app/cli"

func windowRunner() func(cli.WindowRequest) error { return nil }

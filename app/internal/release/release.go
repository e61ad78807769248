// Package release says which tracefin this is, and whose code it holds.
package release

import (
	_ "embed"
	"runtime/debug"
)

const (
	// Version is the number of this release. The packages ask the program for it.
	Version = "0.2.0"
	// ID names the desktop entry, the icon and the AppStream data.
	ID = "io.github.tracefin.tracefin"
	// Name is the command's, and the class of its windows.
	Name = "tracefin"
)

//go:embed notices.txt
var notices string

// Notices returns the licences of the libraries and fonts. They are built in, so
// that they stay with a binary that is copied alone. `make notices` renews them.
func Notices() string { return notices }

// Commit returns the commit that the program was built from, or "" if the go
// command did not record one.
func Commit() (commit string) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	var changes string
	for _, setting := range info.Settings {
		switch setting {
		case debug.BuildSetting{Key: "vcs.revision", Value: setting.Value}:
			commit = setting.Value[:min(len(setting.Value), 12)]
		case debug.BuildSetting{Key: "vcs.modified", Value: "true"}:
			changes = " with changes"
		}
	}
	if commit == "" {
		return ""
	}
	return commit + changes
}

// Package assets holds the files that are built into the window.
package assets

import _ "embed"

var (
	//go:embed icon.svg
	icon string
	//go:embed sample.dat
	sample string
)

// Icon returns the application's icon, as SVG.
func Icon() []byte { return []byte(icon) }

// Sample returns a small trace.dat with a priority inversion, recorded on a real kernel.
func Sample() []byte { return []byte(sample) }

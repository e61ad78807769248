package script

import (
	"io"

	"github.com/tracefin/tracefin/plugins"
)

// LoadSmall is [Load] with limits that are quick to reach.
func LoadSmall(path string, log io.Writer) *plugins.Plugin {
	return (&script{path: path, limits: limits{eventSteps: 10_000, longSteps: 200_000, stateBytes: 1 << 20}, log: log}).load()
}

package release

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDesktopEntryNamesTheWindowsClassAndTheIcon(t *testing.T) {
	entry, err := os.ReadFile("../../../packaging/" + ID + ".desktop")
	require.NoError(t, err)
	assert.Contains(t, string(entry), "\nStartupWMClass="+Name+"\n")
	assert.Contains(t, string(entry), "\nIcon="+ID+"\n")
}

package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheFileFollowsXDG(t *testing.T) {
	t.Setenv("HOME", "/home/a")
	for folder, want := range map[string]File{
		"/else where": "/else where/tracefin/settings.json",
		"":            "/home/a/.config/tracefin/settings.json",
		"relative":    "/home/a/.config/tracefin/settings.json",
	} {
		t.Setenv("XDG_CONFIG_HOME", folder)
		assert.Equal(t, want, UserFile())
	}
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("HOME", "")
	assert.Empty(t, UserFile())
}

package symbols

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestWithNoBuildIDOnlyTheMappedFileIsUsed(t *testing.T) {
	p := unpack(t)
	frame := p.areaFrame(t)
	frame.Module, frame.BuildID = p.path(shapes), ""
	var status unix.Stat_t
	require.NoError(t, unix.Stat(frame.Module, &status))
	for inode, want := range map[uint64]string{status.Ino: areaInline, status.Ino + 1: "", 0: ""} {
		assert.Equal(t, want, describe(New(Config{Mappings: map[string]Mapping{frame.Module: {Inode: inode}}}).Resolve(frame)))
	}

	root := t.TempDir()
	require.NoError(t, os.Symlink(filepath.Dir(frame.Module), filepath.Join(root, "lib")))
	frame.Module = "/lib/shapes"
	assert.Empty(t, searching(t, Config{}, root).Resolve(frame), "a link leads out of the sysroot")
	frame.Module = "/../" + shapes
	assert.Empty(t, searching(t, Config{}, p.path("variants")).Resolve(frame), "a path leads out of it")
}

func TestAPipeIsNotRead(t *testing.T) {
	p := unpack(t)
	frame := p.areaFrame(t)
	frame.Module = p.path("pipe")
	require.NoError(t, unix.Mkfifo(frame.Module, 0o600))
	s := New(Config{Beside: []string{frame.Module, string(p)}})
	assert.Empty(t, s.Resolve(frame))
	frame.Module = ""
	assert.Empty(t, s.Resolve(frame))
	assert.Error(t, s.Search([]string{p.path("pipe")}))
}

package symbols

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtar"
	"github.com/tracefin/tracefin/model"
)

// TestMain keeps the tests from the files that perf has saved for this user.
func TestMain(m *testing.M) {
	if err := os.Setenv("PERF_BUILDID_DIR", os.DevNull); err != nil {
		panic(err)
	}
	m.Run()
}

const shapes = "opt/x86/shapes"

// programs is the folder that testdata/symbols/record.sh made.
type programs string

func unpack(t testing.TB) programs {
	return programs(testtar.Unpack(t, "../../testdata/symbols/programs.tar.zst"))
}

func (p programs) path(name string) string { return filepath.Join(string(p), name) }

func (p programs) read(t testing.TB, name string) []byte {
	data, err := os.ReadFile(p.path(name))
	require.NoError(t, err)
	return data
}

func (p programs) buildID(name string) string { return openObject(p.path(name)).buildID }

// address returns that of the first function whose mangled name has some text. In these files it is also the offset.
func (p programs) address(t testing.TB, file, part string) uint64 {
	f, err := elf.Open(p.path(file))
	require.NoError(t, err)
	all, err := f.Symbols()
	require.NoError(t, err)
	require.NoError(t, f.Close())
	return all[slices.IndexFunc(all, func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Value != 0 && strings.Contains(s.Name, part)
	})].Value
}

// areaFrame lies in the innermost loop, which is inlined twice over.
func (p programs) areaFrame(t testing.TB) model.Frame {
	return model.Frame{Module: "/board/bin/shapes", BuildID: p.buildID(shapes), Offset: p.address(t, shapes, "area") + 8}
}

const (
	areaName   = "geometry::Grid<long>::area"
	areaInline = "geometry::Grid<long>::cell shapes.cc:11 < geometry::Grid<long>::row shapes.cc:14 < " + areaName + " shapes.cc:15"
)

// folder copies some of the programs' files to new names. Any other source is the contents themselves.
func (p programs) folder(t testing.TB, sources map[string]string) string {
	root := t.TempDir()
	for name, source := range sources {
		data := []byte(source)
		if !strings.Contains(source, " ") {
			data = p.read(t, source)
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), data, 0o600))
	}
	return root
}

func searching(t testing.TB, config Config, paths ...string) *Symbolizer {
	s := New(config)
	require.NoError(t, s.Search(paths))
	return s
}

func describe(found []model.Symbol) string {
	var parts []string
	for i, s := range found {
		part := s.Function
		if s.File != "" {
			part += fmt.Sprintf(" %s:%d", filepath.Base(s.File), s.Line)
		}
		if s.Inlined != (i < len(found)-1) {
			part += " wrongly marked"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " < ")
}

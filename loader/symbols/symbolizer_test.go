package symbols

import (
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/symbols/cfi"
	"github.com/tracefin/tracefin/model"
)

func TestWhereFilesAreFound(t *testing.T) {
	p := unpack(t)
	frame := p.areaFrame(t)
	byID := ".build-id/" + frame.BuildID[:2] + "/" + frame.BuildID[2:]
	const stripped, debug, other = "variants/stripped", "variants/shapes.debug", "opt/fp/shapes"
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"a sysroot":                {map[string]string{"board/bin/shapes": shapes}, areaInline},
		"a folder, by any name":    {map[string]string{"a.out": shapes, "shapes": other}, areaInline},
		"perf's cache":             {map[string]string{"board/bin/shapes/" + frame.BuildID + "/elf": shapes}, areaInline},
		"a debug file by build id": {map[string]string{"board/bin/shapes": stripped, "usr/lib/debug/" + byID + ".debug": debug}, areaInline},
		"a debug file alone":       {map[string]string{byID + ".debug": debug}, areaInline},
		"a listing":                {map[string]string{"shapes": stripped, "shapes.nm": "variants/shapes.nm"}, areaName},
		"embedded symbols":         {map[string]string{"shapes": "variants/with-mini"}, ""},
		"a stripped file":          {map[string]string{"shapes": stripped}, ""},
		"another build":            {map[string]string{"board/bin/shapes": other, byID + ".debug": other, "shapes": other}, ""},
	} {
		s := searching(t, Config{Mappings: map[string]Mapping{frame.Module: {Offset: 0x1000, Size: 0x1000}}}, p.folder(t, c.files))
		assert.Equal(t, c.want, describe(s.Resolve(frame)), name)
		assert.Equal(t, c.want == "", slices.Equal(s.Missing(), []string{frame.Module}), name)
	}
	assert.Empty(t, searching(t, Config{}, p.path(debug)).Resolve(frame), "nothing tells where a debug file's code lay")
	assert.Empty(t, searching(t, Config{}, p.path(other)).Resolve(frame), "a file that is named is checked too")

	frame.Offset = p.address(t, shapes, "main")
	assert.Equal(t, "main", describe(searching(t, Config{}, p.path("variants/with-mini")).Resolve(frame)))
	t.Setenv("PERF_BUILDID_DIR", p.folder(t, map[string]string{byID + "/elf": shapes}))
	assert.Equal(t, "main shapes.cc:28", describe(New(Config{}).Resolve(frame)))
}

func TestSearchForgetsWhatWasFound(t *testing.T) {
	p, s := unpack(t), New(Config{})
	frame := p.areaFrame(t)
	assert.Empty(t, s.Resolve(frame))
	require.NoError(t, s.Search([]string{p.path(shapes)}))
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { assert.Equal(t, areaInline, describe(s.Resolve(frame))) })
	}
	all.Wait()
	assert.Empty(t, s.Missing())
	assert.ErrorIs(t, s.Search([]string{p.path("absent")}), os.ErrNotExist)
	assert.ErrorContains(t, s.Search([]string{p.path("cc-fp.data")}), "cc-fp.data: it is neither")
	assert.Error(t, s.Search([]string{filepath.Join(p.folder(t, map[string]string{"notes": "To do:\n1 a list\n"}), "notes")}))
	assert.NotEmpty(t, s.Resolve(frame), "a refused search changes nothing")
}

func TestADebugLinkIsCheckedByItsSum(t *testing.T) {
	p := unpack(t)
	frame := model.Frame{Module: "/lib/linked", Offset: p.address(t, "variants/linked.dbg", "stir")}
	root := p.folder(t, map[string]string{"lib/linked": "variants/linked", "lib/.debug/linked.dbg": "variants/linked.dbg"})
	assert.Equal(t, "stir mix.c:4", describe(searching(t, Config{}, root).Resolve(frame)))
	require.NoError(t, os.WriteFile(filepath.Join(root, "lib/.debug/linked.dbg"), append(p.read(t, "variants/linked.dbg"), 0), 0o600))
	assert.Empty(t, searching(t, Config{}, root).Resolve(frame))
}

func TestReturnAddressesAndStubs(t *testing.T) {
	p := unpack(t)
	s, frame := searching(t, Config{}, p.path(shapes)), p.areaFrame(t)
	function := func(offset uint64, caller bool) string {
		frame.Offset, frame.Caller = offset, caller
		found := s.Resolve(frame)
		require.NotEmpty(t, found)
		return found[len(found)-1].Function
	}
	// handler ends exactly where area starts.
	assert.Equal(t, areaName, function(p.address(t, shapes, "area"), false))
	assert.Equal(t, "handler", function(p.address(t, shapes, "area"), true))
	assert.Equal(t, "mix@plt", function(0x1044, false))
}

func TestDemangling(t *testing.T) {
	for mangled, want := range map[string]string{
		"_ZNSt6vectorIiSaIiEE9push_backERKi.isra.0": "std::vector<int, std::allocator<int> >::push_back",
		"_Znwm@plt": "operator new@plt",
		"_ZN3std3sys9backtrace28__rust_begin_short_backtrace17h9abd53bf1ff6b778E":  "std::sys::backtrace::__rust_begin_short_backtrace",
		"_ZN3std2rt10lang_start28_$u7b$$u7b$closure$u7d$$u7d$17h9abd53bf1ff6b778E": "std::rt::lang_start::{{closure}}",
		"_RNvCs15kBYyAo9fc_7mycrate7example":                                       "mycrate::example",
		"main.(*box[go.shape.string]).add":                                         "main.(*box[go.shape.string]).add",
		"_ZN9":                                                                     "_ZN9",
	} {
		assert.Equal(t, want, demangled(mangled))
	}
}

// The go command strips a test's program.
func TestAGoProgramsOwnTable(t *testing.T) {
	path, err := os.Executable()
	require.NoError(t, err)
	o, address := openObject(path), reflect.ValueOf(TestDemangling).Pointer()
	if o == nil || o.kind != elf.ET_EXEC {
		t.Skip("the test's own addresses are not those of an ELF file")
	}
	want := runtime.FuncForPC(address)
	file, line := want.FileLine(address)
	assert.Equal(t, []model.Symbol{{Function: want.Name(), File: file, Line: line}},
		searching(t, Config{}, path).Resolve(model.Frame{Module: path, Offset: uint64(address), Linked: true}))
}

func TestAJITsMap(t *testing.T) {
	root := programs("").folder(t, map[string]string{
		"perf-77.map": "1000 20 LazyCompile:*a b.js:1\n0x2000 0x40 old\n2010 10 new\n1000 30 LazyCompile:*a b.js:1\nnoise\n",
	})
	s := searching(t, Config{}, root)
	for address, want := range map[uint64]string{
		0x1000: "LazyCompile:*a b.js:1", 0x102f: "LazyCompile:*a b.js:1", 0x1030: "", 0x2000: "old", 0x2015: "",
	} {
		assert.Equal(t, want, describe(s.Resolve(model.Frame{Module: PerfMap(77), Offset: address})), "%x", address)
	}
	assert.Empty(t, s.Resolve(model.Frame{Module: PerfMap(78), Offset: 0x1000}))
	assert.Equal(t, []string{"/tmp/perf-78.map"}, s.Missing())
}

func TestAddressesWithNoModule(t *testing.T) {
	root := programs("").folder(t, map[string]string{"names.txt": "         U puts\n00401000 T first\n00401040 t _Z6secondv\n00401080 D data\n"})
	names := func(s *Symbolizer) (all []string) {
		for _, address := range []uint64{0x401000, 0x401001, 0x401040, 0x401080} {
			all = append(all, describe(s.Resolve(model.Frame{Address: address})))
		}
		return all
	}
	assert.Equal(t, []string{"first", "", "second", ""}, names(New(Config{Beside: []string{root}})))
	assert.Equal(t, []string{"first", "first", "second", ""}, names(searching(t, Config{}, filepath.Join(root, "names.txt"))))
}

func TestAFileThatChangesIsNotRead(t *testing.T) {
	p := unpack(t)
	s, frame := searching(t, Config{}, p.path(shapes)), p.areaFrame(t)
	require.NoError(t, os.WriteFile(p.path(shapes), p.read(t, "opt/fp/shapes"), 0o600))
	assert.Empty(t, s.Resolve(frame))
}

func TestDamagedFilesGiveNamesOrNone(t *testing.T) {
	p, random := unpack(t), rand.New(rand.NewPCG(1, 2))
	whole, frame, named := p.read(t, shapes), p.areaFrame(t), 0
	for range 200 {
		data := slices.Clone(whole)
		for range 1 + random.IntN(200) {
			data[random.IntN(len(data))] = byte(random.IntN(256))
		}
		require.NoError(t, os.WriteFile(p.path("shapes"), data, 0o600))
		s := New(Config{})
		if s.Search([]string{p.path("shapes")}) != nil {
			continue
		}
		named += min(len(s.Resolve(frame)), 1)
		snapshot := &Snapshot{Machine: AMD64, Stack: data[:4096]}
		for column := range uint64(cfi.Columns) {
			snapshot.Registers.Set(column, frame.Offset, true)
		}
		frames := s.Unwind(nil, snapshot, func(address uint64) model.Frame {
			return model.Frame{Module: frame.Module, BuildID: frame.BuildID, Offset: 0x1000 + address%0x280}
		})
		require.NotEmpty(t, frames)
	}
	assert.Greater(t, named, 50)
}

func TestKernelFrames(t *testing.T) {
	const loaded, moduleBase = 0xffffffff9a000000, 0xffffffffc0100000
	p := unpack(t)
	kernel := Kernel{
		Release: "6.1", BuildID: p.buildID("variants/vmlinux"), Anchor: "_text", AnchorAddress: loaded,
		Modules: map[string]string{"[mix]": "/lib/modules/6.1/mix.ko.xz"},
	}
	frames := []model.Frame{
		{Kernel: true, Address: loaded},
		{Kernel: true, Address: moduleBase + 4, Offset: 4, Module: "[mix]", BuildID: p.buildID("variants/mix.ko")},
	}
	kallsyms := func(text, module uint64) string {
		return fmt.Sprintf("%x T _text\n%[1]x T start\n%x T _etext\n%x t in_module\t[mix]\n", text, text+0x100, module)
	}
	for name, c := range map[string]struct {
		files   map[string]string
		want    []string
		missing int
	}{
		"nothing": {nil, []string{"", ""}, 2},
		"debug files": {
			map[string]string{"usr/lib/debug/boot/vmlinux-6.1": "variants/vmlinux", "usr/lib/debug/lib/modules/6.1/mix.ko": "variants/mix.ko"},
			[]string{"mix mix.c:8", "stir"}, 0,
		},
		"another kernel":           {map[string]string{"vmlinux": shapes}, []string{"", ""}, 2},
		"kallsyms of this boot":    {map[string]string{"kallsyms": kallsyms(loaded, moduleBase)}, []string{"start", "in_module"}, 0},
		"kallsyms of another boot": {map[string]string{"kallsyms": kallsyms(loaded-0x200000, moduleBase-0x1000)}, []string{"start", ""}, 1},
	} {
		s := searching(t, Config{Kernel: kernel}, p.folder(t, c.files))
		assert.Equal(t, c.want, []string{describe(s.Resolve(frames[0])), describe(s.Resolve(frames[1]))}, name)
		assert.Len(t, s.Missing(), c.missing, name)
	}

	// LTTng tells neither where the kernel lay nor which module an address is in.
	root := p.folder(t, map[string]string{"k": "ffffffff9a000000 T _stext\n" + kallsyms(loaded, moduleBase), "System.map": "ffffffff9a000000 T _stext\n" + kallsyms(loaded, 0)})
	assert.Equal(t, "in_module", describe(searching(t, Config{}, filepath.Join(root, "k")).Resolve(model.Frame{Kernel: true, Address: moduleBase})))
	assert.Empty(t, searching(t, Config{}, filepath.Join(root, "System.map")).Resolve(frames[0]))
}

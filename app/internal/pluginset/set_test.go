package pluginset_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/pluginset"
	"github.com/tracefin/tracefin/plugins"
	"github.com/tracefin/tracefin/plugins/builtin"
)

func TestMain(m *testing.M) {
	plugins.Register(&plugins.Plugin{Name: "own"})
	os.Exit(m.Run())
}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func namesOf(list []*plugins.Plugin) (names []string) {
	for _, p := range list {
		names = append(names, p.Name)
	}
	return names
}

func writeScripts(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"user/b.star", "user/a.star", "user/.hidden.star", "user/notes.txt", "user/folder.star/x", "c.star", "other/a.star", "sched.star"} {
		write(t, path, "")
	}
	write(t, "broken.star", "def (")
}

func TestRequests(t *testing.T) {
	writeScripts(t)
	type request = pluginset.Request
	for name, c := range map[string]struct {
		request
		want []string
	}{
		"nothing":             {request{}, []string{"own"}},
		"all built in":        {request{BuiltIn: true}, append(namesOf(builtin.All()), "own")},
		"one built in":        {request{Add: []string{"sched", "sched"}}, []string{"sched", "own"}},
		"KernelShark's names": {request{Add: []string{"sched_events", "missed_events"}, Remove: []string{"latency_plot"}}, []string{"sched", "own"}},
		"in order":            {request{Add: []string{"c.star", "sched", "a"}, Folder: "user"}, []string{"sched", "own", "a", "b", "c"}},
		"no folder yet":       {request{Folder: "missing"}, []string{"own"}},
		"one file twice":      {request{Add: []string{"./user/a.star", "c.star", "./c.star"}, Folder: "user"}, []string{"own", "a", "b", "c"}},
		"one name twice":      {request{Add: []string{"other/a.star", "sched.star"}, Folder: "user"}, []string{"own", "a", "b", "a-2", "sched-2"}},
		"removed":             {request{Add: []string{"c.star", "sched"}, Remove: []string{"sched_events", "own", "c", "./user/a.star"}, Folder: "user"}, []string{"b"}},
		"does not compile":    {request{Add: []string{"broken.star"}}, []string{"own", "broken"}},
	} {
		set, err := pluginset.Load(c.request)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, namesOf(set.Plugins()), name)
	}
}

func TestWrongUsage(t *testing.T) {
	writeScripts(t)
	for value, want := range map[string]string{
		"shed":                        `no plugin is called "shed": give a script's path, or one of sched, `,
		"":                            "own, a, b",
		"gone.star":                   "plugin gone.star: ",
		"user/folder.star":            "not a regular file",
		"/lib/plugin-sched_events.so": `write "sched" instead`,
		"plugin-missed_events.so":     "leave it out",
		"mine.so":                     "write it as a .star script",
	} {
		_, err := pluginset.Load(pluginset.Request{Add: []string{value}, Folder: "user"})
		assert.ErrorContains(t, err, want)
		_, err = pluginset.Load(pluginset.Request{Remove: []string{value}, Folder: "user"})
		assert.ErrorContains(t, err, want)
	}
}

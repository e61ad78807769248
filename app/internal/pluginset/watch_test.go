package pluginset_test

import (
	"context"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/app/internal/pluginset"
	"github.com/tracefin/tracefin/plugins"
)

type watched struct {
	*pluginset.Set
	t       *testing.T
	changes chan []*plugins.Plugin
}

// watch follows a set until the test ends. The scripts must not include "ready.star".
func watch(t *testing.T, request pluginset.Request) watched {
	write(t, "ready.star", "")
	request.Add, request.Remove = append(request.Add, "ready.star"), append(request.Remove, "own")
	set, err := pluginset.Load(request)
	require.NoError(t, err)
	w := watched{set, t, make(chan []*plugins.Plugin, 100)}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	t.Cleanup(func() { cancel(); running.Wait() })
	// A change from before the watch began is told too, and shows that it has.
	write(t, "ready.star", "\n")
	running.Go(func() { set.Watch(ctx, func(list []*plugins.Plugin) { w.changes <- list }) })
	w.next()
	return w
}

func (w watched) next() []*plugins.Plugin {
	w.t.Helper()
	select {
	case list := <-w.changes:
		return list[:len(list)-1]
	case <-time.After(20 * time.Second):
		require.FailNow(w.t, "no change was told")
		return nil
	}
}

// await waits for the scripts to be some that read "NAME: ABOUT".
func (w watched) await(want ...string) []*plugins.Plugin {
	w.t.Helper()
	for {
		var got []string
		list := w.next()
		for _, p := range list {
			got = append(got, p.Name+": "+p.About)
		}
		if assert.ObjectsAreEqual(want, got) {
			return list
		}
		w.t.Log("told of", got)
	}
}

func saveByRename(t *testing.T, path, text string) {
	write(t, path+"~", text)
	require.NoError(t, os.Rename(path+"~", path))
}

func TestSavesReloadOnlyWhatChanged(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.star", "# first\ndef (")
	write(t, "b.star", "# same")
	w := watch(t, pluginset.Request{Add: []string{"a.star", "b.star"}})
	before := w.Plugins()
	require.ErrorContains(t, before[0].Attach(nil), "a.star:2: ")

	saveByRename(t, "b.star", "# same")
	write(t, "a.star", "# second")
	assert.Same(t, before[1], w.await("a: second", "b: same")[1])
	for _, about := range []string{"third", "fourth"} {
		saveByRename(t, "a.star", "# "+about)
		w.await("a: "+about, "b: same")
	}
	require.NoError(t, os.Remove("a.star"))
	require.ErrorIs(t, w.await("a: ", "b: same")[0].Attach(nil), os.ErrNotExist)
	write(t, "a.star", "# back")
	assert.Same(t, w.await("a: back", "b: same")[0], w.Plugins()[0])
}

func TestAFolderThatComesAndGoes(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a.star", "# added")
	w := watch(t, pluginset.Request{Add: []string{"a.star"}, Folder: "config/tracefin/plugins"})
	for range 2 {
		write(t, "config/tracefin/plugins/b.star", "# new")
		w.await("b: new", "a: added")
		write(t, "config/tracefin/plugins/a.star", "# namesake")
		w.await("a-2: namesake", "b: new", "a: added")
		require.NoError(t, os.Remove("config/tracefin/plugins/b.star"))
		w.await("a-2: namesake", "a: added")
		require.NoError(t, os.RemoveAll("config"))
		w.await("a: added")
	}
}

func TestSavesThroughLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "work/one.txt", "# one")
	write(t, "work/two.txt", "# two")
	write(t, "dotfiles/notes", "")
	relink := func(target, link string) {
		require.NoError(t, os.Symlink(target, link+"~"))
		require.NoError(t, os.Rename(link+"~", link))
	}
	relink("one.txt", "work/current")
	relink("../work/current", "dotfiles/a.star")
	relink("dotfiles", "user")
	w := watch(t, pluginset.Request{Folder: "user"})

	saveByRename(t, "work/one.txt", "# edited")
	w.await("a: edited")
	relink("two.txt", "work/current")
	w.await("a: two")
	write(t, "dotfiles/b.star", "# b")
	w.await("a: two", "b: b")
	relink("user", "user")
	w.await()
}

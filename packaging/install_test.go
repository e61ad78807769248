//go:build linux

package packaging

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/capture/wire"
)

const id = "io.github.tracefin.tracefin"

// user has a home folder, and a tracefin to install whose window prints its files.
type user struct {
	*testing.T
	home, program string
	environment   []string
}

func TestInstalling(t *testing.T) {
	for _, tool := range []string{"gio", "desktop-file-validate", "update-mime-database", "appstreamcli"} {
		if _, err := exec.LookPath(tool); err != nil {
			require.Empty(t, os.Getenv("CI"), "%v: run scripts/need.sh test", err)
			t.Skipf("%v: run scripts/need.sh test", err)
		}
	}
	t.Chdir("..")
	built, program := filepath.Join(t.TempDir(), "built"), filepath.Join(t.TempDir(), "program")
	build := exec.Command("go", "build", "-tags", "nogui", "-buildvcs=false", "-ldflags=-w", "-o", built, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.NoError(t, os.WriteFile(program, fmt.Appendf(nil, "#!/bin/sh\ncase $1 in /*) echo \"$# $1\" ;; *) exec '%s' \"$@\" ;; esac\n", built), 0o700))

	for name, test := range map[string]func(user){
		"a trace opens by its magic":  aTraceOpensByItsMagic,
		"a staged install is valid":   aStagedInstallIsValid,
		"others' files stay in place": othersFilesStay,
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			test(user{t, home, program, []string{
				"PATH=" + os.Getenv("PATH"), "HOME=" + home, "XDG_DATA_DIRS=/usr/share", "XDG_CACHE_HOME=" + t.TempDir(),
				"PKGSYSTEM_ENABLE_FSYNC=0", // Or else update-mime-database takes seconds.
			}})
		})
	}
}

func aTraceOpensByItsMagic(u user) {
	u.set("PREFIX", `~/my "own" $things`)
	u.set("XDG_DATA_HOME", u.home+`/my "own" $things/share`)
	u.run("packaging/install.sh", u.program)
	u.run("packaging/install.sh", u.program)
	u.run("desktop-file-validate", u.home+`/my "own" $things/share/applications/`+id+".desktop")

	sample, err := os.ReadFile("assets/sample.dat")
	require.NoError(u, err)
	for _, c := range []struct{ name, contents, kind string }{
		{"boot 12:30.dat", string(sample), "application/x-trace-cmd-dat"},
		{"no ending", "\x17\x08\x44tracing6\x00\x00\x08", "application/x-trace-cmd-dat"},
		{"perf.data", "PERFILE2\x68\x00\x00\x00", "application/x-perf-data"},
		{"perf.data.old", "PERFILE2\x68\x00\x00\x00", "application/x-perf-data"},
		{"big-endian.data", "2ELIFREP\x00\x00\x00\x00", "application/x-perf-data"},
		{"trace.dat.journal", wire.Magic, "application/x-tracefin-capture"},
		{"view.tracefin.json", "{}", "application/x-tracefin-session"},
		{"trace.dat", "\x17\x08\x00\x01\x02", "application/octet-stream"},
		{"table.dat", "1 2\n", "text/plain"},
	} {
		path := filepath.Join(u.TempDir(), c.name)
		require.NoError(u, os.WriteFile(path, []byte(c.contents), 0o600))
		assert.Contains(u, u.run("gio", "info", "-a", "standard::content-type", path), "content-type: "+c.kind+"\n")
		if strings.HasPrefix(c.kind, "application/x-") {
			assert.Contains(u, u.run("gio", "open", path), "1 "+path+"\n")
		}
	}
	u.run("packaging/install.sh")
	assert.Empty(u, u.tree())
}

func aStagedInstallIsValid(u user) {
	u.set("DESTDIR", u.home)
	u.set("PREFIX", "/usr")
	u.run("packaging/install.sh", u.program)
	assert.Subset(u, u.tree(), []string{
		"usr/bin/tracefin", "usr/share/man/man1/tracefin.1", "usr/share/polkit-1/actions/" + id + ".policy",
		"usr/share/icons/hicolor/scalable/apps/" + id + ".svg", "usr/share/doc/tracefin/third-party-licences.txt",
	})
	assert.NotContains(u, u.tree(), "usr/share/mime/mime.cache")
	entry := u.home + "/usr/share/applications/" + id + ".desktop"
	assert.Empty(u, u.run("desktop-file-validate", entry))
	assert.Contains(u, u.run("cat", entry), "\nExec=/usr/bin/tracefin %F\n")
	u.run("appstreamcli", "validate", "--no-net", u.home+"/usr/share/metainfo/"+id+".metainfo.xml")

	u.run("packaging/install.sh")
	assert.Empty(u, u.tree())
}

func othersFilesStay(u user) {
	share := u.home + "/.local/share"
	u.set("PREFIX", "~/.local/")
	u.run("mkdir", "-p", u.home+"/.local/bin", share+"/mime/packages", share+"/applications")
	for path, text := range map[string]string{
		"/mime/packages/other.xml":    `<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info"><mime-type type="application/x-other"/></mime-info>`,
		"/applications/other.desktop": "[Desktop Entry]\nMimeType=application/x-other;\n",
	} {
		require.NoError(u, os.WriteFile(share+path, []byte(text), 0o600))
	}
	u.run("update-mime-database", share+"/mime")
	u.run("update-desktop-database", share+"/applications")
	before := u.tree()
	u.run("packaging/install.sh", u.program)
	assert.NotContains(u, strings.Join(u.tree(), " "), "polkit")
	u.run("packaging/install.sh")
	assert.Equal(u, before, u.tree())
	assert.NotContains(u, u.run("cat", share+"/mime/types", share+"/applications/mimeinfo.cache"), "trace")
}

func (u *user) set(name, value string) { u.environment = append(u.environment, name+"="+value) }

// run also waits for whatever the command leaves running with its output.
func (u user) run(name string, arguments ...string) string {
	u.Helper()
	command := exec.Command(name, arguments...)
	command.Env = u.environment
	output, err := command.CombinedOutput()
	require.NoError(u, err, "%s", output)
	return string(output)
}

// tree lists the files and folders in the home folder.
func (u user) tree() (paths []string) {
	require.NoError(u, fs.WalkDir(os.DirFS(u.home), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths[1:]
}

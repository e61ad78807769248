package serve

import (
	"context"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"github.com/tracefin/tracefin/loader/capture"
	"github.com/tracefin/tracefin/loader/capture/recorder"
	"github.com/tracefin/tracefin/loader/capture/wire"
)

// Kernel returns the recorder of this machine. Under pkexec or sudo it runs a
// setup's command as the user who called those, in the request's folder and
// environment if it has any.
func Kernel(request wire.Request) capture.Recorder { return kernel{request} }

type kernel struct{ request wire.Request }

func (kernel) Describe(context.Context) (capture.Catalog, error) { return recorder.Describe() }

func (k kernel) Record(ctx context.Context, setup capture.Setup, snapshot <-chan struct{}, sink capture.Sink) (err error) {
	control := recorder.Control{Snapshot: snapshot}
	if len(setup.Command) > 0 && os.Geteuid() == 0 {
		if control.User, err = invoker(k.request); err != nil {
			return fmt.Errorf("cannot tell whom to run the command as: %w", err)
		}
	}
	return recorder.Record(ctx, setup, control, sink)
}

// invoker returns who called pkexec or sudo, or nil if that is nobody.
func invoker(request wire.Request) (*recorder.User, error) {
	uid, gid := os.Getenv("SUDO_UID"), os.Getenv("SUDO_GID")
	if other := os.Getenv("PKEXEC_UID"); other != "" && (uid == "" || uid == "0") {
		uid, gid = other, ""
	}
	if uid == "" {
		return nil, nil
	}
	// A static build cannot look up an account from the network, but sudo tells enough.
	account, err := user.LookupId(uid)
	if err != nil && gid == "" {
		return nil, err
	}
	found := &recorder.User{Dir: string(request.Dir)}
	var groups []string
	if account != nil {
		if gid == "" {
			gid = account.Gid
		}
		groups, _ = account.GroupIds() // Fewer groups are the safe side.
	}
	ids, err := parseIDs(append([]string{uid, gid}, groups...))
	if err != nil {
		return nil, err
	}
	found.UID, found.GID, found.Groups = ids[0], ids[1], slices.Compact(slices.Sorted(slices.Values(ids[1:])))
	for _, variable := range request.Env {
		found.Env = append(found.Env, string(variable))
	}
	if found.Env == nil {
		found.Env = environmentOf(account)
	}
	return found, nil
}

func parseIDs(texts []string) (ids []uint32, err error) {
	for _, text := range texts {
		// To the kernel, the highest id means "stay root".
		id, err := strconv.ParseUint(text, 10, 32)
		if err != nil || id == 1<<32-1 {
			return nil, fmt.Errorf("%q is not the id of a user or a group", text)
		}
		ids = append(ids, uint32(id))
	}
	return ids, nil
}

// environmentOf returns this process's, with an account, which may be nil, in root's place.
func environmentOf(account *user.User) []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "SUDO_") || slices.Contains([]string{"PKEXEC_UID", "HOME", "USER", "LOGNAME", "MAIL"}, name)
	})
	if account == nil {
		return env
	}
	return append(env, "HOME="+account.HomeDir, "USER="+account.Username, "LOGNAME="+account.Username)
}

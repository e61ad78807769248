//go:build unix

package serve

import (
	"os/user"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/loader/capture/recorder"
	"github.com/tracefin/tracefin/loader/capture/wire"
)

func invokerWith(t *testing.T, request wire.Request, pkexecUID, sudoUID, sudoGID string) (*recorder.User, error) {
	t.Setenv("PKEXEC_UID", pkexecUID)
	t.Setenv("SUDO_UID", sudoUID)
	t.Setenv("SUDO_GID", sudoGID)
	t.Setenv("HOME", "/elsewhere")
	return invoker(request)
}

func TestTheCommandRunsAsWhoeverAskedForPrivileges(t *testing.T) {
	found, err := invokerWith(t, wire.Request{}, "", "", "")
	require.NoError(t, err)
	assert.Nil(t, found)

	found, err = invokerWith(t, wire.Request{Dir: []byte("/src"), Env: [][]byte{[]byte("A=b")}}, "", "54321", "12345")
	require.NoError(t, err)
	assert.Equal(t, &recorder.User{UID: 54321, GID: 12345, Groups: []uint32{12345}, Dir: "/src", Env: []string{"A=b"}}, found)

	daemon, err := user.LookupId("1")
	if err != nil {
		t.Skip("this machine has no user 1")
	}
	found, err = invokerWith(t, wire.Request{}, "1", "0", "0")
	require.NoError(t, err)
	assert.EqualValues(t, 1, found.UID)
	assert.NotContains(t, found.Groups, uint32(0))
	assert.Subset(t, found.Env, []string{"HOME=" + daemon.HomeDir, "USER=" + daemon.Username})
	assert.NotContains(t, found.Env, "HOME=/elsewhere")
	assert.NotContains(t, found.Env, "SUDO_UID=0")
}

func TestAUserWhoCannotBeToldIsNeverTakenForRoot(t *testing.T) {
	for _, ids := range [][3]string{{"54321", "", ""}, {"", "me", "1"}, {"", "54321", ""}, {"", "4294967295", "1"}, {"", "54321", "-1"}} {
		_, err := invokerWith(t, wire.Request{}, ids[0], ids[1], ids[2])
		assert.Error(t, err, ids)
	}
}

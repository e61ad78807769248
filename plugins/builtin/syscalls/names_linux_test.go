//go:build amd64 || arm64

package syscalls

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestErrnosHaveTheSystemsNames(t *testing.T) {
	aliases := map[string]string{"ENOTSUP": "EOPNOTSUPP", "EFSCORRUPTED": "EUCLEAN", "EFSBADCRC": "EBADMSG"}
	for errno := range unix.EHWPOISON + 1 {
		if name := unix.ErrnoName(errno); name != "" {
			require.Contains(t, []string{name, aliases[name]}, errnoName("x86_64", int64(errno)))
		}
	}
	require.Equal(t, "E110", errnoName("mips64", 110))
}

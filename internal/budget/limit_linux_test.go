package budget_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/budget"
)

func TestTheDefaultKeepsWithinTheProcessLimit(t *testing.T) {
	var old syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_DATA, &old))
	usual := budget.Bytes(0).OrDefault()
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: uint64(usual), Max: old.Max}))
	limited := budget.Bytes(0).OrDefault()
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &old))
	require.Equal(t, usual/2>>20<<20, limited)
}

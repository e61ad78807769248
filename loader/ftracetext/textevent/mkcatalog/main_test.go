package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheCatalogIsUpToDate(t *testing.T) {
	const testdata = "../../../../testdata/"
	want, err := catalogOf(t.Context(), []string{testdata + "all-events.dat", testdata + "all-events-6.12.dat", testdata + "kvm.dat"})
	require.NoError(t, err)
	got, err := os.ReadFile("../catalog.txt")
	require.NoError(t, err)
	require.True(t, want == string(got), "run go generate ./loader/ftracetext/textevent")
}

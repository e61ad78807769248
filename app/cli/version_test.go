package cli_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tracefin/tracefin/app/internal/release"
)

func TestTheVersionIsTheSecondWord(t *testing.T) {
	assert.Regexp(t, `^tracefin `+release.Version+` \(`+runtime.GOOS+`/.*, no window\)\n$`, output(t, "--version"))
}

func TestTheLicencesAreBuiltIn(t *testing.T) {
	text := output(t, "licences")
	for _, name := range []string{"The Go runtime", "github.com/spf13/cobra", "Mozilla Public License", "SIL OPEN FONT LICENSE", "Bigelow & Holmes", "Camilla Löwy"} {
		assert.Contains(t, text, name)
	}
}

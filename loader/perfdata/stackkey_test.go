package perfdata

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/internal/testtar"
	"github.com/tracefin/tracefin/model"
)

func TestEqualKeysHaveEqualStacks(t *testing.T) {
	l := loadFile(t, testtar.Unpack(t, "../../testdata/symbols/programs.tar.zst"), "cc-fp.data")
	stacks, repeats, keyless := map[string][]model.Frame{}, 0, 0
	for _, row := range l.rows {
		keyer, ok := row.Type.Decoder.(*sampleDecoder)
		require.True(t, ok)
		key := string(keyer.AppendStackKey(nil, row.Payload))
		if earlier, known := stacks[key]; key == "" {
			keyless++
		} else if known {
			require.Equal(t, earlier, row.AppendStack(nil))
			repeats++
		}
		stacks[key] = row.AppendStack(nil)
	}
	require.Positive(t, repeats)
	require.Positive(t, keyless, "the program is sampled while its libraries are still being mapped")
}

package eventfmt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const oneField = "field:int n; offset:8; size:4; signed:1;\n"

// faultsOf shows one event of a format.
func faultsOf(t *testing.T, fields, printFormat string) (text string, faults []error) {
	t.Helper()
	kernel := NewKernel(KernelConfig{LongSize: 8, Fault: func(err error) { faults = append(faults, err) }})
	text = string(mustParse(t, kernel, "test", formatText("event", fields, printFormat)).AppendText(nil, newRecord().u32(5)))
	return text, faults
}

func TestAPrintFormatOverALimitIsNamedAndShowsRawFields(t *testing.T) {
	for limit, printFormat := range map[string]string{
		"600 levels":       `"%d", ` + strings.Repeat("(", 1000) + "1" + strings.Repeat(")", 1000),
		"262144 tokens":    `"%d", ` + strings.Repeat("1,", 200_000),
		"512 conversions":  `"` + strings.Repeat("%d", 513) + `"`,
		"65536 characters": `"%99999999999999999999d", REC->n`,
		"256 bytes":        `"%d", ({ ` + strings.Repeat("long ", 100) + `*a, *b; 1; })`,
		"steps":            `"%d", ({ int n = REC->n; ` + strings.Repeat("n = n * n; ", 64) + `n; })`,
	} {
		text, faults := faultsOf(t, oneField, printFormat)
		assert.Equal(t, "n=5", text)
		require.Len(t, faults, 1, limit)
		assert.Regexp(t, `^the format of event "event": .* is over the limit of .*`+limit+`$`, faults[0].Error())
	}
}

func TestBadDeclarationsAreNamedAndCostOnlyThemselves(t *testing.T) {
	for fault, fields := range map[string]string{
		"a field cannot be read":   "fie\x00d:int m; offset:12; size:4;\n" + oneField,
		"the limit of 1024 fields": strings.Repeat(oneField, 2000),
	} {
		text, faults := faultsOf(t, fields, `"is %d", REC->n`)
		assert.Equal(t, "is 5", text)
		require.Len(t, faults, 1)
		assert.ErrorContains(t, faults[0], fault)
	}
	_, err := littleKernel().Parse("test", formatText("event", oneField, strings.Repeat("x", maxFormatSize)))
	assert.ErrorContains(t, err, "over the limit of 1048576 bytes")
}

func TestAFormatThatNeedsTheKernelIsNoFault(t *testing.T) {
	_, faults := faultsOf(t, oneField, `"%u", jiffies_to_msecs(REC->n)`)
	assert.Empty(t, faults)
}

func TestManyNamesResolveAsFewDo(t *testing.T) {
	kernel := littleKernel()
	for i := range 100 {
		format := mustParse(t, kernel, "test", formatText("event", "", fmt.Sprintf(`"%%lx %%lx", do_idle + %d, absent`, i)))
		require.Equal(t, fmt.Sprintf("%x 0", 0xffffffff81000200+uint64(i)), string(format.AppendText(nil, newRecord())))
	}
}

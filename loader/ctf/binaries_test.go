package ctf

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tracefin/tracefin/model"
)

// The recording's state dump has no vpid context.
func TestAnAddressIsPlacedByTheStateDump(t *testing.T) {
	programs := 0
	for _, row := range recorded(t, "ust").intact(t).rows {
		if row.Type.Name == "bin_info" && row.Field("path").String() == "/usr/local/bin/ust-app" {
			programs++
			address := row.Field("baddr").Uint() + 0x1234
			require.Equal(t, model.Frame{
				Address: address, Module: "/usr/local/bin/ust-app", Offset: 0x1234, BuildID: "005a278688fc6c247d247a63ffd2afebe9a48ed5", Linked: true,
			}, row.Stream.Symbols.Locate(row.PID, row.Time, address))
		}
	}
	assert.Equal(t, 2, programs)
}

func TestMappingsEndWithAnUnloadOrAnExec(t *testing.T) {
	const start, listed, load, unload = 0, 1, 2, 3
	fs := files{"metadata": []byte(byteAlias + `
		stream { event.header := struct { u8 id, timestamp; }; event.context := struct { u8 _vpid, _vtid; }; };
		event { id = 0; name = "lttng_ust_statedump:start"; };
		event { id = 1; name = "lttng_ust_statedump:bin_info"; fields := struct { u8 _baddr, _memsz, _is_pic; string _path; }; };
		event { id = 2; name = "lttng_ust_lib:load"; fields := struct { u8 _baddr, _memsz; string _path; }; };
		event { id = 3; name = "lttng_ust_lib:unload"; fields := struct { u8 _baddr; }; };`),
		"data": {
			start, 10, 5, 6, listed, 11, 5, 6, 16, 16, 0, 'a', 0,
			load, 20, 5, 5, 64, 16, 'b', 0, unload, 30, 5, 5, 64,
			start, 40, 5, 5, listed, 41, 5, 5, 64, 16, 1, 'c', 0,
		},
	}
	symbols := fs.intact(t).streams[0].Symbols
	for when, want := range map[model.Time]string{1: "a+17 +0", 20: "a+17 b+1", 30: "a+17 +0", 40: "+0 c+1"} {
		low, high := symbols.Locate(6, when, 17), symbols.Locate(6, when, 65)
		assert.Equal(t, want, fmt.Sprintf("%s+%d %s+%d", low.Module, low.Offset, high.Module, high.Offset), when)
	}
	assert.Empty(t, symbols.Locate(9, 20, 17).Module, "a thread of another process")

	fs["metadata"] = bytes.Replace(fs["metadata"], []byte("_vpid"), []byte("_other"), 1)
	symbols = fs.intact(t).streams[0].Symbols
	assert.Equal(t, []string{"a", ""}, []string{symbols.Locate(6, 20, 17).Module, symbols.Locate(6, 20, 65).Module})
}

func TestAListingBesideATraceNamesItsFunctions(t *testing.T) {
	fs := recorded(t, "ust-calls")
	address := fs.intact(t).rows[0].Field("addr").Uint()
	fs["mapping.txt"] = fmt.Appendf(nil, "%016x T main\n%016x T next\n", address, address+0x40)
	row := fs.intact(t).rows[0]
	symbols := row.Stream.Symbols
	assert.Equal(t, []model.Symbol{{Function: "main"}}, symbols.Resolve(symbols.Locate(row.PID, row.Time, address)))
}

package eventfmt

import "testing"

func BenchmarkParse(b *testing.B) {
	kernel, text := littleKernel(), switchFormat()
	for b.Loop() {
		if _, err := kernel.Parse("sched", text); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkText(b *testing.B) {
	for _, event := range []struct {
		system  string
		format  []byte
		payload record
	}{
		{"sched", switchFormat(), switchRecord(1)},
		{"ftrace", functionFormat(), newRecord().u64(0xffffffff81000104, 0xffffffff81000230)},
		{"ftrace", bprintFormat(), bprintRecord()},
	} {
		format := mustParse(b, littleKernel(), event.system, event.format)
		b.Run(format.Name, func(b *testing.B) {
			b.ReportAllocs()
			var text []byte
			for b.Loop() {
				text = format.AppendText(text[:0], event.payload)
			}
		})
	}
}

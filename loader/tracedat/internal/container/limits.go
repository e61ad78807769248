package container

import "github.com/tracefin/tracefin/loader/eventfmt/limit"

// Limits on what a file states, all far above any real file's. docs/limits.md lists them.
const (
	MaxCPUs    = 1 << 16
	MaxBuffers = 1 << 12
	// MaxLanes bounds the CPUs with data, summed over the buffers.
	MaxLanes = 1 << 16
	// MaxTableRows bounds the same sum in version 6, which lists idle CPUs too.
	MaxTableRows = 1 << 22
	MaxSections  = 1 << 16
	MaxFormats   = 1 << 17
	MaxName      = 4096

	MinPageSize = 64
	// MaxPageSize is the kernel's own limit on a sub-buffer.
	MaxPageSize = 1 << 20

	// MaxSection bounds one header, such as the symbol table, decompressed.
	MaxSection = 128 << 20
	// MaxTable bounds the task names and the printk formats, which become maps, and
	// the options together.
	MaxTable = 32 << 20
	// maxLatencyText bounds a file's latency buffers, which are held in memory.
	maxLatencyText = 256 << 20
	// Past textGrace, text may decompress to maxTextRatio times its size. Real text gives 25.
	textGrace    = 4 << 20
	maxTextRatio = 200

	// One block's chunks may decompress to minBlockLimit or to maxBlockPages, whichever is
	// more. Many blocks are in memory at once.
	minBlockLimit = 1 << 20
	maxBlockPages = 12
	maxChunk      = maxBlockPages * MaxPageSize
	// MaxChunkRatio allows for large pages with one event each.
	MaxChunkRatio = 4096
	// Past EventGrace, a block's events must have LeastEventSize bytes each. The kernel's
	// common fields and one more come to that.
	EventGrace     = 1 << 16
	LeastEventSize = 16
)

// checkTextRatio refuses a decompression bomb.
func checkTextRatio(decompressed, compressed int64) error {
	if decompressed > textGrace+maxTextRatio*compressed {
		return limit.Over("its compression", maxTextRatio, "to 1")
	}
	return nil
}

package tracedat

import "github.com/tracefin/tracefin/loader/eventfmt/limit"

// Limits on what a file states, all far above any real file's. docs/limits.md lists them.
const (
	maxCPUs    = 1 << 16
	maxBuffers = 1 << 12
	// maxLanes bounds the CPUs with data, summed over the buffers.
	maxLanes = 1 << 16
	// maxTableRows bounds the same sum in version 6, which lists idle CPUs too.
	maxTableRows = 1 << 22
	maxSections  = 1 << 16
	maxFormats   = 1 << 17
	maxName      = 4096

	minPageSize = 64
	// maxPageSize is the kernel's own limit on a sub-buffer.
	maxPageSize = 1 << 20

	// maxSection bounds one header, such as the symbol table, unpacked.
	maxSection = 128 << 20
	// maxTable bounds the task names and the printk formats, which become maps, and
	// the options together.
	maxTable = 32 << 20
	// maxLatencyText bounds a file's latency buffers, which are held in memory.
	maxLatencyText = 256 << 20
	// Past textGrace, text may unpack to maxTextRatio times its size. Real text gives 25.
	textGrace    = 4 << 20
	maxTextRatio = 200

	// One block's chunks may unpack to minBlockLimit or to maxBlockPages, whichever is
	// more. Many blocks are in memory at once.
	minBlockLimit = 1 << 20
	maxBlockPages = 12
	maxChunk      = maxBlockPages * maxPageSize
	// maxChunkRatio allows for large pages with one event each.
	maxChunkRatio = 4096
	// Past eventGrace, a block's events must have leastEventSize bytes each. The kernel's
	// common fields and one more come to that.
	eventGrace     = 1 << 16
	leastEventSize = 16
)

// checkTextRatio refuses a decompression bomb.
func checkTextRatio(unpacked, packed int64) error {
	if unpacked > textGrace+maxTextRatio*packed {
		return limit.Over("its compression", maxTextRatio, "to 1")
	}
	return nil
}

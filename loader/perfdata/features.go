package perfdata

import (
	"strings"
)

// feature numbers the optional headers. They follow the records in a file, and
// are records themselves in a pipe.
type feature uint64

const (
	featureTracingData feature = 1
	featureBuildIDs    feature = 2
	featureHost        feature = 3
	featureRelease     feature = 4
	featureVersion     feature = 5
	featureArch        feature = 6
	featureCPUs        feature = 7
	featureCommand     feature = 11
	featureEventNames  feature = 12
	featureFolder      feature = 24
)

// featureNames holds those that readFeature reads.
var featureNames = map[feature]string{
	featureBuildIDs: "the build ids", featureHost: "the host's name", featureRelease: "the kernel's release",
	featureVersion: "perf's version", featureArch: "the architecture", featureCPUs: "the number of CPUs",
	featureCommand: "the command line", featureEventNames: "the event names", featureFolder: "the folder's version",
}

// These bound what is read and what is shown of the command line.
const maxWords, maxShownWords = 1 << 14, 256

// features is what those headers say of the recording.
type features struct {
	host, release, version, arch, command string
	// cpus counts those that the machine has, and online those that were running.
	cpus, online uint32
	// words is the command line.
	words []string
	// threaded is set if each of the recorder's threads wrote a file of its own.
	threaded bool
}

func (f *File) readFeature(id feature, contents []byte) {
	c := &cursor{order: f.order, rest: contents}
	switch id {
	case featureBuildIDs:
		f.readBuildIDs(c)
	case featureHost:
		f.features.host = c.text()
	case featureRelease:
		f.features.release = c.text()
	case featureVersion:
		f.features.version = c.text()
	case featureArch:
		f.features.arch = c.text()
	case featureCPUs:
		f.features.cpus, f.features.online = c.uint32(), c.uint32()
	case featureCommand:
		f.features.words = readCommand(*c)
		f.features.command = strings.Join(f.features.words[:min(len(f.features.words), maxShownWords)], " ")
	case featureEventNames:
		f.readEventNames(c)
	case featureFolder:
		f.features.threaded = c.uint64() != 0
	}
	// Other recorders lay some of these out in their own way, and no event depends on them.
	if c.short && (id == featureBuildIDs || id == featureEventNames) {
		f.note(featureNames[id] + " are not laid out as perf's, so some are not used")
	}
}

// readCommand reads a list of words, or else the one string that OpenHarmony's hiperf writes.
func readCommand(c cursor) (words []string) {
	whole := c
	for n := c.uint32(); n > 0 && len(words) < maxWords && !c.short; n-- {
		words = append(words, c.text())
	}
	if c.short {
		return strings.Fields(whole.text())
	}
	return words
}

// readEventNames reads a second list of the events, which makes up for what damage took from the first.
func (f *File) readEventNames(c *cursor) {
	count, attrSize := c.uint32(), c.uint32()
	alike := uint64(count) == uint64(len(f.attrs.all))
	replaces := len(f.attrs.all) == 0 && !f.piped
	for i := uint32(0); i < count; i++ {
		stored, idCount := c.take(uint64(attrSize), 1), c.uint32()
		name, ids := c.text(), c.take(uint64(idCount), 8)
		if c.short || replaces && (attrSize < minAttrSize || f.attrs.add(f.order, stored, ids) != nil) {
			return
		}
		var named *attr
		if len(ids) > 0 {
			named = f.attrs.byID[f.order.uint64(ids)]
		}
		if named == nil && (alike || len(ids) == 0) && uint64(i) < uint64(len(f.attrs.all)) {
			named = f.attrs.all[i]
		}
		if named != nil {
			named.setName(name)
			f.attrs.addIDs(f.order, named, ids)
			f.tracing.findSwitch(named)
		}
	}
}

// readBuildIDs reads a list of records, each of which names one program or library.
func (f *File) readBuildIDs(c *cursor) {
	for len(c.rest) >= recordHeaderSize {
		size := f.order.uint16(c.rest[6:])
		if entry := c.take(uint64(max(size, recordHeaderSize)), 1); !c.short {
			f.readBuildID(f.order.record(entry))
		}
	}
}

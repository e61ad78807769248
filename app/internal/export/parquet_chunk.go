package export

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"sync"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tracefin/tracefin/model"
)

// chunk is one column of the row group that is being written. Each cell is a call of
// [chunk.startRow] and then of [chunk.level] and one that adds its value, where it has those.
type chunk struct {
	leaf      parquet.LeafColumn
	encoding  format.Encoding
	pageBytes int
	// signed is set for a column of signed whole numbers, whose range is told.
	signed bool

	about                 format.ColumnMetaData
	pages, dictionaryPage []byte
	rows                  int
	low, high             int64
	dictionary            dictionary
	err                   error

	// The open page has entries, of which present are not null. Their values are in one of the three lists.
	entries, present         int
	repetitions, definitions runs
	plain                    []byte
	numbers                  []int64
	indexes                  []int32
}

func newChunk(leaf parquet.LeafColumn, pageBytes int) *chunk {
	c := &chunk{leaf: leaf, pageBytes: pageBytes, signed: leaf.Node.Type().String() == parquet.Int(64).Type().String()}
	if encoding := leaf.Node.Encoding(); encoding != nil {
		c.encoding = encoding.Encoding()
	}
	c.reset()
	return c
}

func (c *chunk) reset() {
	c.pages, c.dictionaryPage, c.rows, c.low, c.high = nil, nil, 0, math.MaxInt64, math.MinInt64
	c.about = format.ColumnMetaData{
		Type: *c.leaf.Node.Type().PhysicalType(), PathInSchema: c.leaf.Path, Codec: format.Zstd, Encoding: []format.Encoding{format.RLE, c.encoding},
	}
	if c.encoding == format.RLEDictionary {
		c.dictionary, c.about.Encoding = dictionary{indexes: map[string]int32{}, recent: new([256]recentWord)}, append(c.about.Encoding, format.Plain)
	}
}

// startRow goes on to a row of the group. Those that it passes over are null.
func (c *chunk) startRow(row int) {
	if row > c.rows {
		c.levels(0, 0, row-c.rows)
	}
	if c.rows = row + 1; len(c.plain)+len(c.definitions.coded)+8*len(c.numbers)+4*len(c.indexes) >= c.pageBytes {
		c.endPage()
	}
}

// level adds Parquet's two levels for an entry of a column that can be null.
func (c *chunk) level(repetition, definition byte) { c.levels(repetition, definition, 1) }

func (c *chunk) levels(repetition, definition byte, count int) {
	if c.definitions.add(definition, count); c.leaf.MaxRepetitionLevel > 0 {
		c.repetitions.add(repetition, count)
	}
	c.entries += count
}

func (c *chunk) addInt32(n int32) {
	c.plain, c.present = binary.LittleEndian.AppendUint32(c.plain, uint32(n)), c.present+1
}

func (c *chunk) addInt64(n int64) {
	if c.present, c.low, c.high = c.present+1, min(c.low, n), max(c.high, n); c.encoding == format.DeltaBinaryPacked {
		c.numbers = append(c.numbers, n)
	} else {
		c.plain = binary.LittleEndian.AppendUint64(c.plain, uint64(n))
	}
}

func (c *chunk) addNumber(value model.Value) {
	if value.Kind() == model.KindFloat {
		c.addInt64(int64(math.Float64bits(value.Float())))
	} else {
		c.addInt64(value.Int())
	}
}

// textRoom returns what a text is to be appended to, for [chunk.addText].
func (c *chunk) textRoom() []byte { return append(c.plain, 0, 0, 0, 0) }

func (c *chunk) addText(extended []byte) {
	c.plain, c.present = sealText(extended, len(c.plain)), c.present+1
}

// sealText fills in the length before the text that ends some bytes. Readers refuse invalid UTF-8.
func sealText(data []byte, at int) []byte {
	if text := data[at+4:]; !utf8.Valid(text) {
		data = append(data[:at+4], bytes.ToValidUTF8(text, []byte("\ufffd"))...)
	}
	binary.LittleEndian.PutUint32(data[at:], uint32(len(data)-at-4))
	return data
}

// dictionary numbers the few texts of a column.
type dictionary struct {
	indexes map[string]int32
	plain   []byte
	// recent finds most of them sooner than the map does.
	recent *[256]recentWord
}

type recentWord struct {
	text string
	// number is its index plus one.
	number int32
}

func addWord[Text string | []byte](c *chunk, text Text) {
	d, hash := &c.dictionary, uint32(len(text))
	if n := len(text); n > 2 {
		hash |= uint32(text[n-1])<<8 | uint32(text[n-3])<<16 | uint32(text[n/4])<<24
	}
	recent := &d.recent[hash*0x9e3779b1>>24]
	if recent.number == 0 || recent.text != string(text) {
		recent.text = string(text)
		index, found := d.indexes[recent.text]
		if !found {
			index = int32(len(d.indexes))
			d.indexes[recent.text], d.plain = index, sealText(append(append(d.plain, 0, 0, 0, 0), text...), len(d.plain))
		}
		recent.number = index + 1
	}
	c.indexes, c.present = append(c.indexes, recent.number-1), c.present+1
}

// runs is levels in Parquet's run-length coding, in which a level takes a byte.
type runs struct {
	coded []byte
	level byte
	count int
}

func (r *runs) add(level byte, count int) {
	if level != r.level {
		r.endRun()
	}
	r.level, r.count = level, r.count+count
}

func (r *runs) endRun() {
	if r.count > 0 {
		r.coded, r.count = append(binary.AppendUvarint(r.coded, uint64(r.count)<<1), r.level), 0
	}
}

// moveTo appends nothing for a column that has no such levels.
func (r *runs) moveTo(page []byte) []byte {
	if r.endRun(); len(r.coded) > 0 {
		page = append(binary.LittleEndian.AppendUint32(page, uint32(len(r.coded))), r.coded...)
	}
	r.coded = r.coded[:0]
	return page
}

var (
	pageCodec = &zstd.Codec{Level: zstd.SpeedFastest}
	pageRooms = sync.Pool{New: func() any { return new(pageRoom) }}
)

// pageRoom is what a page is put together in.
type pageRoom struct{ values, body, compressed []byte }

func (c *chunk) endPage() {
	entries := max(c.entries, c.present)
	if entries == 0 {
		return
	}
	room, _ := pageRooms.Get().(*pageRoom)
	defer pageRooms.Put(room)
	var err error
	switch c.encoding {
	case format.DeltaBinaryPacked:
		room.values, err = parquet.DeltaBinaryPacked.EncodeInt64(room.values[:0], c.numbers)
	case format.RLEDictionary:
		room.values, err = parquet.RLEDictionary.EncodeInt32(room.values[:0], c.indexes)
	default:
		room.values = room.values[:0]
	}
	c.err, room.body = cmp.Or(c.err, err), append(append(c.definitions.moveTo(c.repetitions.moveTo(room.body[:0])), room.values...), c.plain...)
	nulls := int64(entries - c.present)
	c.pages = c.appendPage(c.pages, room, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(entries), Encoding: c.encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: nulls},
	})})
	c.about.NumValues, c.about.Statistics.NullCount = c.about.NumValues+int64(entries), c.about.Statistics.NullCount+nulls
	c.entries, c.present, c.plain, c.numbers, c.indexes = 0, 0, c.plain[:0], c.numbers[:0], c.indexes[:0]
}

func (c *chunk) appendPage(dst []byte, room *pageRoom, header format.PageHeader) []byte {
	var compressErr error
	room.compressed, compressErr = pageCodec.Encode(room.compressed, room.body)
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(room.body)), int32(len(room.compressed))
	coded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	c.err = cmp.Or(c.err, compressErr, err)
	c.about.TotalUncompressedSize += int64(len(coded) + len(room.body))
	c.about.TotalCompressedSize += int64(len(coded) + len(room.compressed))
	return append(append(dst, coded...), room.compressed...)
}

// finish ends the chunk after so many rows.
func (c *chunk) finish(rows int) {
	c.startRow(rows)
	if c.endPage(); c.encoding == format.RLEDictionary {
		c.dictionaryPage = c.appendPage(nil, &pageRoom{body: c.dictionary.plain}, format.PageHeader{
			Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(len(c.dictionary.indexes))}),
		})
	}
	if c.signed && c.low <= c.high {
		c.about.Statistics.MinValue = binary.LittleEndian.AppendUint64(nil, uint64(c.low))
		c.about.Statistics.MaxValue = binary.LittleEndian.AppendUint64(nil, uint64(c.high))
	}
}

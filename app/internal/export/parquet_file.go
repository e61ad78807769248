package export

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tracefin/tracefin/model"
)

// A row group is held in memory until it ends, compressed.
const (
	groupRows  = 1 << 19
	groupBytes = 64 << 20
	// Each column holds a page until it is full, so those of a wide table are smaller.
	pageBytes, allPagesBytes = 128 << 10, 48 << 20
)

const parquetMagic = "PAR1"

// parquetFile lays out the pages of its columns. The library gives the schema, the
// encodings and the metadata, but not the pages: its writer takes a value for every
// cell, and nearly all the cells of a table of events are null.
type parquetFile struct {
	to      io.Writer
	size    int64
	err     error
	footer  *format.FileMetaData
	columns []*chunk
}

func newParquetFile(to io.Writer, schema *parquet.Schema, unit model.Unit) (*parquetFile, error) {
	// The footer starts as that of a file with no rows.
	var empty bytes.Buffer
	if err := parquet.NewWriter(&empty, schema, parquet.PageBufferSize(1), parquet.KeyValueMetadata("tracefin.unit", unit.String())).Close(); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(bytes.NewReader(empty.Bytes()), int64(empty.Len()))
	if err != nil {
		return nil, err
	}
	f, paths := &parquetFile{to: to, footer: file.Metadata()}, schema.Columns()
	for _, path := range paths {
		leaf, _ := schema.Lookup(path...)
		f.columns = append(f.columns, newChunk(leaf, min(pageBytes, allPagesBytes/len(paths))))
	}
	f.write([]byte(parquetMagic))
	return f, nil
}

func (f *parquetFile) write(data []byte) {
	if f.err == nil && len(data) > 0 {
		_, f.err = f.to.Write(data)
	}
	f.size += int64(len(data))
}

// inParallel calls a function for each column, on all cores, starting with one of them.
func (f *parquetFile) inParallel(first int, do func(column int)) {
	var (
		workers sync.WaitGroup
		taken   atomic.Int64
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(taken.Add(1) - 1); i < len(f.columns); i = int(taken.Add(1) - 1) {
				do((first + i) % len(f.columns))
			}
		})
	}
	workers.Wait()
}

// endGroup writes a row group of so many rows. A column is null in those that it has not got to.
func (f *parquetFile) endGroup(rows int) error {
	if rows == 0 {
		return f.err
	}
	f.inParallel(0, func(i int) { f.columns[i].finish(rows) })
	group := format.RowGroup{NumRows: int64(rows), FileOffset: f.size, Ordinal: int16(len(f.footer.RowGroups))}
	for _, c := range f.columns {
		about := c.about
		if len(c.dictionaryPage) > 0 {
			about.DictionaryPageOffset = f.size
		}
		f.write(c.dictionaryPage)
		about.DataPageOffset = f.size
		f.write(c.pages)
		group.Columns, f.err = append(group.Columns, format.ColumnChunk{MetaData: about}), cmp.Or(f.err, c.err)
		group.TotalByteSize += about.TotalUncompressedSize
		c.reset()
	}
	group.TotalCompressedSize = f.size - group.FileOffset
	f.footer.RowGroups, f.footer.NumRows = append(f.footer.RowGroups, group), f.footer.NumRows+int64(rows)
	return f.err
}

// end writes a last row group, and the footer.
func (f *parquetFile) end(rows int) error {
	if err := f.endGroup(rows); err != nil {
		return err
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), f.footer)
	if err != nil {
		return err
	}
	f.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), parquetMagic...))
	return f.err
}

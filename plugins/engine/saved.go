package engine

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/table"
)

// Cache keeps what was found in a trace from one run of the program to the next.
// Its methods are safe for concurrent use, and do nothing for a view of other streams.
type Cache interface {
	// RestoreIndex leaves a new view indexed if it can, and reports whether it did.
	RestoreIndex(ctx context.Context, view *stream.View) bool
	// Tables returns what [Analysis.Save] wrote of the view in this build, intact, or nil.
	Tables(ctx context.Context, view *stream.View) *io.SectionReader
	// Save keeps a view's index if that is whole, and the tables of its analysis if
	// those are. analysis may be nil. It returns when it is done, or soon after ctx is.
	Save(ctx context.Context, view *stream.View, analysis *Analysis)
}

var errNotWhole = errors.New("only whole tables can be saved")

// IsWhole reports whether a run has finished the tables for good. It does not wait for one.
func (a *Analysis) IsWhole() bool { return a.finished.Load() }

// Save writes the tables, which must be whole: the length of their sets' facts, those, and the rows.
func (a *Analysis) Save(w io.Writer) error {
	if !a.IsWhole() || len(a.whole) == 0 {
		return errNotWhole
	}
	var (
		facts bytes.Buffer
		all   []*table.Table
	)
	encoder := gob.NewEncoder(&facts)
	for _, set := range a.whole {
		if err := eachFact(set, encoder.EncodeValue); err != nil {
			return err
		}
		all = append(all, set.Tables[:]...)
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(facts.Len())), facts.Bytes()...)); err != nil {
		return err
	}
	return table.Save(w, all)
}

// eachFact visits a set's fields, but for those that lead to its stream, its rows and other
// sets. It goes by reflection so that a new field is saved without anyone's remembering to.
func eachFact(set *tables.Set, visit func(reflect.Value) error) error {
	links := []string{"Stream", "Tables", "Machine", "Host", "HostThreads", "Guests"}
	for field, value := range reflect.ValueOf(set).Elem().Fields() {
		if slices.Contains(links, field.Name) {
			continue
		}
		if !field.IsExported() {
			return fmt.Errorf("a set's field %s cannot be saved", field.Name)
		}
		if err := visit(value.Addr()); err != nil {
			return err
		}
	}
	return nil
}

// cached returns the tables from the cache, or nil. Tasks' names are part of the index, so they need that.
func (a *Analysis) cached(ctx context.Context) []*tables.Set {
	if a.Cache == nil || a.view.Progress() < 1 && !a.Cache.RestoreIndex(ctx, a.view) {
		return nil
	}
	saved := a.Cache.Tables(ctx, a.view)
	if saved == nil {
		return nil
	}
	sets, _ := restoreSets(a.view, saved) // They are made again.
	return sets
}

func restoreSets(view *stream.View, saved *io.SectionReader) ([]*tables.Set, error) {
	var size uint32
	if err := binary.Read(saved, binary.LittleEndian, &size); err != nil {
		return nil, err
	}
	start := int64(binary.Size(size)) + int64(size)
	all, err := table.Restore(view.Budget(), io.NewSectionReader(saved, start, saved.Size()-start), func(texts *table.Texts) (all []*table.Schema) {
		for _, s := range view.Streams() {
			schemas := tables.Schemas(s, texts)
			all = append(all, schemas[:]...)
		}
		return all
	})
	if err != nil {
		return nil, err
	}
	var sets []*tables.Set
	decoder := gob.NewDecoder(io.LimitReader(saved, int64(size)))
	for _, s := range view.Streams() {
		set := &tables.Set{Stream: s}
		if err := eachFact(set, decoder.DecodeValue); err != nil {
			return nil, err
		}
		sets, all = append(sets, set), all[copy(set.Tables[:], all):]
	}
	tables.Link(sets)
	return sets, nil
}

package diff

import (
	"cmp"
	"context"
	"math/rand/v2"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/plugins/tables"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
)

// subject is a table whose rows are compared.
type subject struct {
	table string
	// by lists the columns that make a name, with spaces between.
	by     []string
	metric Metric
}

var subjects = []subject{
	{"slice", []string{"name"}, Median},
	{"irq", []string{"name"}, Median},
	{"io", []string{"device", "kind"}, Median},
	{"wait", []string{"comm"}, Median},
	{"thread_state", []string{"comm", "state"}, Total},
}

// instance is one row, at its stream's own time.
type instance struct {
	stream     *stream.Stream
	start, end model.Time
	pid        model.PID
}

func (i instance) length() model.Time { return i.end - i.start }

// maxSample is how many rows of one name are tested. More would add nothing to a test of blocks.
const maxSample = 32 * maxBlocks

// tablesOf returns each subject's table in both runs. Each has a part of the progress, by its size.
func tablesOf(catalogs [2]*query.Catalog, progress stream.Progress) ([][2]*query.Table, error) {
	// A table is grouped and then sampled, and the causes take the rest.
	const scans, share = 2, 0.9
	pairs, total := make([][2]*query.Table, len(subjects)), 1.0
	for i, s := range subjects {
		for side, catalog := range catalogs {
			t, err := catalog.Table(s.table)
			if err != nil {
				return nil, err
			}
			before, size := total, float64(t.Size())
			if total += size; progress != nil {
				t = t.WithProgress(func(done float64) { progress(share * (before + done*size) / total) }, scans)
			}
			pairs[i][side] = t
		}
	}
	return pairs, nil
}

func (s subject) compare(ctx context.Context, catalogs [2]*query.Catalog, pair [2]*query.Table) (changes []*Change, err error) {
	byName := map[string]*Change{}
	for i, catalog := range catalogs {
		err := s.measure(ctx, catalog, pair[i], func(name, last string) *Side {
			if s.metric == Total && last == tables.Unknown.String() {
				return nil
			}
			c := byName[name]
			if c == nil {
				c = &Change{Table: s.table, Name: name, Metric: s.metric, harmless: s.metric == Total && last == tables.Sleeping.String()}
				byName[name], changes = c, append(changes, c)
			}
			return []*Side{&c.Before, &c.After}[i]
		})
		if err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// measure fills in the side that sideOf returns for each name, if any. last is the name's last part.
func (s subject) measure(ctx context.Context, catalog *query.Catalog, t *query.Table, sideOf func(name, last string) *Side) error {
	by := make([]int, len(s.by))
	for i, name := range s.by {
		by[i], _ = t.Column(name)
	}
	dur, _ := t.Column("dur")
	groups, err := t.Group(ctx, by, dur)
	if err != nil {
		return err
	}
	sides := map[string]*Side{}
	for i := range groups.Len() {
		name := string(appendName(nil, len(by), func(part int) model.Value { return groups.Value(i, part) }))
		if side := sideOf(name, groups.Value(i, len(by)-1).String()); side != nil {
			count, sum, median := groups.Summary(i)
			*side, sides[name] = Side{Count: count, Total: model.Time(sum.Int()), Median: model.Time(median.Int()), Rows: groups.Rows(i).WithProgress(nil, 0)}, side
		}
	}
	return cmp.Or(groups.Err(), sample(ctx, catalog, t, by, sides))
}

func appendName(dst []byte, parts int, value func(part int) model.Value) []byte {
	for i := range parts {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = value(i).Append(dst)
	}
	return dst
}

// sample picks rows at random, since every nth could keep step with a workload's period.
func sample(ctx context.Context, catalog *query.Catalog, t *query.Table, by []int, sides map[string]*Side) error {
	const bytesPerInstance, shares = 64, 16
	size := min(max(catalog.WorkingMemory()/shares/bytesPerInstance/int64(len(sides)+1), maxBlocks), maxSample)
	random := rand.New(rand.NewPCG(0, 0))
	var name []byte
	return t.Each(ctx, func(row query.Row) bool {
		name = appendName(name[:0], len(by), func(part int) model.Value { return row.Value(by[part]) })
		if side := sides[string(name)]; side != nil && random.Int64N(side.Count) < size {
			place := row.Place()
			offset := catalog.View().Offset(place.Stream)
			side.sample = append(side.sample, instance{place.Stream, place.Start - offset, place.End - offset, place.PID})
		}
		return true
	})
}

package table

import "github.com/tracefin/tracefin/model"

// MaxTiers bounds a lane's height. Rows below it share the last tier.
const MaxTiers = 128

// Tiers is the series of one lane, from the top. Spans that overlap go in different ones.
type Tiers struct {
	writer *Writer
	key    Key
	series []*Appender
}

// Tiers returns the series whose keys have an ID and a lane. It starts none of them.
func (w *Writer) Tiers(id, lane int64) *Tiers { return &Tiers{writer: w, key: Key{ID: id, Lane: lane}} }

// At returns one tier, and starts any above it.
func (t *Tiers) At(tier int) *Appender {
	for tier = min(max(tier, 0), MaxTiers-1); len(t.series) <= tier; {
		t.key.Row = len(t.series)
		t.series = append(t.series, t.writer.Series(t.key))
	}
	return t.series[tier]
}

// Free returns the first tier, from one on, in which a span that starts at a time comes after all others.
func (t *Tiers) Free(tier int, start model.Time) *Appender {
	for tier = max(tier, 0); tier < MaxTiers-1 && t.At(tier).End() > start; {
		tier++
	}
	return t.At(tier)
}

// Started returns the tiers so far.
func (t *Tiers) Started() []*Appender { return t.series }

// Rest is [Appender.Rest] for each tier.
func (t *Tiers) Rest() {
	for _, series := range t.series {
		series.Rest()
	}
}

// Tiers returns the series whose keys have an ID and a lane, from the top.
func (t *Table) Tiers(id, lane int64) (tiers []*Series) {
	for {
		series := t.Series(Key{ID: id, Lane: lane, Row: len(tiers)})
		if series == nil {
			return tiers
		}
		tiers = append(tiers, series)
	}
}

package sql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/tracefin/tracefin/stream/query"
	"github.com/tracefin/tracefin/stream/table"
)

// endName is that of the hidden column ts + dur. Unlike the sum, a condition on it spares reading.
const endName = "ts_end"

// virtual is a table as SQLite sees it.
type virtual struct {
	*run
	table *query.Table
	// ts and tsEnd are positions, or -1.
	ts, tsEnd int
	size      int64
	plans     []*plan
}

// plan is one way to read a table. SQLite tests each row again, so it may give too many.
type plan struct {
	// terms has one for each argument of [cursor.Filter].
	terms []term
	// used lists the columns that the query reads.
	used []int
	// wasted counts the rows that look-ups have read for nothing, until index ends that.
	wasted int64
	index  *index
}

type term struct {
	column int
	op     sqlite3.IndexConstraintOp
}

func (r *run) addTables(db *sqlite3.Conn) (err error) {
	for _, t := range r.Catalog.Declared() {
		//nolint:staticcheck // The generic method that replaces it needs Go 1.27.
		err = errors.Join(err, sqlite3.CreateModule(db, t.Name, nil, func(db *sqlite3.Conn, _, _, _ string, _ ...string) (*virtual, error) {
			v := &virtual{run: r, table: t, ts: timeColumn(t), tsEnd: -1, size: t.Size()}
			if hasEnd(t) {
				v.tsEnd = len(t.Columns())
			}
			return v, db.DeclareVTab(v.declaration())
		}))
	}
	return err
}

func timeColumn(t *query.Table) int { return slices.Index(query.ColumnNames(t.Columns()), "ts") }

func hasEnd(t *query.Table) bool {
	_, lacksDur := t.Column("dur")
	_, lacksEnd := t.Column(endName)
	return !t.IsOfEvents() && timeColumn(t) >= 0 && lacksDur == nil && lacksEnd != nil
}

func (v *virtual) declaration() string {
	var columns []string
	for _, c := range v.table.Columns() {
		kind := "INTEGER"
		switch {
		case c.Dynamic:
			kind = ""
		case c.Type == table.Text:
			kind = "TEXT"
		case c.Type == table.Float:
			kind = "REAL"
		}
		columns = append(columns, sqlite3.QuoteIdentifier(c.Name)+" "+kind)
	}
	if v.tsEnd >= 0 {
		columns = append(columns, endName+" INTEGER HIDDEN")
	}
	return fmt.Sprintf("CREATE TABLE x(%s)", strings.Join(columns, ", "))
}

func (v *virtual) isTime(column int) bool { return column == v.ts || column == v.tsEnd }

// BestIndex takes each bound on time, and each equality.
func (v *virtual) BestIndex(info *sqlite3.IndexInfo) error {
	p, rows := &plan{}, float64(v.size)
	var first, last bool
	for i, c := range info.Constraint {
		t := term{c.Column, c.Op}
		switch {
		case !c.Usable || c.Column < 0:
			continue
		case v.isTime(c.Column) && (t.boundsFirst() || t.boundsLast()):
			first, last = first || t.boundsFirst(), last || t.boundsLast()
		case c.Op == sqlite3.INDEX_CONSTRAINT_EQ && strings.EqualFold(info.Collation(i), "BINARY"):
			rows /= 16
		default:
			continue
		}
		p.terms = append(p.terms, t)
		info.ConstraintUsage[i].ArgvIndex = len(p.terms)
	}
	if first && last {
		rows /= 1024
	} else if first || last {
		rows /= 2
	}
	for column := range max(len(v.table.Columns()), v.tsEnd+1) {
		if info.ColumnsUsed&(1<<min(column, 63)) != 0 {
			p.used = append(p.used, column)
		}
	}
	info.OrderByConsumed = !v.table.IsOfEvents() && v.ts >= 0 && slices.Equal(info.OrderBy, []sqlite3.IndexOrderBy{{Column: v.ts}})
	info.IdxNum, v.plans = len(v.plans), append(v.plans, p)
	info.EstimatedRows, info.EstimatedCost = int64(rows)+1, rows+10
	return nil
}

func (t term) boundsFirst() bool {
	return t.op == sqlite3.INDEX_CONSTRAINT_EQ || t.op == sqlite3.INDEX_CONSTRAINT_GE || t.op == sqlite3.INDEX_CONSTRAINT_GT
}

func (t term) boundsLast() bool {
	return t.op == sqlite3.INDEX_CONSTRAINT_EQ || t.op == sqlite3.INDEX_CONSTRAINT_LE || t.op == sqlite3.INDEX_CONSTRAINT_LT
}

// Open implements [sqlite3.VTab].
func (v *virtual) Open() (sqlite3.VTabCursor, error) {
	c := &cursor{virtual: v}
	v.cursors[c] = true
	return c, nil
}

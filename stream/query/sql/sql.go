// Package sql runs SQLite's SELECT over the tables of a [query.Catalog]. Start with [Query].
//
// A query gets an empty database of its own, in which each table is virtual. It can
// only read: whoever wrote it, it cannot attach, write or load anything.
package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"github.com/tracefin/tracefin/model"
	"github.com/tracefin/tracefin/stream"
	"github.com/tracefin/tracefin/stream/query"
)

// ErrOutOfMemory is the error of a query that needs more than its share of the budget.
var ErrOutOfMemory = errors.New("the query needs more memory than the budget allows")

// Query is one SELECT, and what it reads.
type Query struct {
	Catalog *query.Catalog
	Text    string
	// Progress, if set, is told how far in time the first table that is read has got.
	Progress stream.Progress
}

// Run calls start once the query is known to be sound, and the function returned for
// each row, until that reports false. A row's texts are valid only during the call.
// A fault in the query is an [*Error]. After any error the rows were not all there.
func (q Query) Run(ctx context.Context, start func([]query.Column) func(row []model.Value) bool) error {
	return q.prepared(ctx, func(statement *sqlite3.Stmt) error {
		columns := columnsOf(statement)
		each, row := start(columns), make([]model.Value, len(columns))
		for statement.Step() {
			for i := range row {
				row[i] = resultValue(statement, i)
			}
			if !each(row) {
				break
			}
		}
		return statement.Err()
	})
}

// Check returns the fault that [Query.Run] would find before it reads a row, or nil.
func (q Query) Check(ctx context.Context) error {
	return q.prepared(ctx, func(*sqlite3.Stmt) error { return nil })
}

// run is the state of one query.
type run struct {
	Query
	ctx  context.Context
	fail context.CancelCauseFunc
	// room is the bytes that percentiles may still take.
	room int64
	// cursors holds the open ones, which a panic would leave running.
	cursors map[*cursor]bool
	leader  *cursor
	refused bool
}

func (q Query) prepared(ctx context.Context, use func(*sqlite3.Stmt) error) (err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	r := &run{Query: q, ctx: ctx, fail: fail, room: q.Catalog.WorkingMemory() / 2, cursors: map[*cursor]bool{}}
	defer func() {
		for c := range r.cursors {
			c.end()
		}
		// The library panics when it runs out of memory.
		if fault := recover(); fault != nil {
			if !strings.Contains(fmt.Sprint(fault), "out of memory") {
				panic(fault)
			}
			err = ErrOutOfMemory
		}
	}()
	db, err := r.open()
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer db.Close() //nolint:errcheck // It holds nothing to save.
	statement, err := r.prepare(db)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer statement.Close() //nolint:errcheck // It repeats the error of the last step.
	if err := use(statement); err != nil {
		return cmp.Or(context.Cause(ctx), r.explain(err, q.Text))
	}
	return context.Cause(ctx)
}

func (r *run) open() (*sqlite3.Conn, error) {
	// Its addresses have 32 bits, and a 32-bit program has few of its own to spare.
	const least, most = 8 << 20, min(math.MaxInt/8, 2<<30)
	memory := min(max(r.Catalog.WorkingMemory(), least), most)
	db, err := sqlite3.OpenContext(sqlite3.WithMaxMemory(r.ctx, memory), ":memory:")
	if err != nil {
		return nil, err
	}
	db.SetInterrupt(r.ctx)
	db.Limit(sqlite3.LIMIT_ATTACHED, 0)
	// A sort goes to a temporary file once it is larger than the cache.
	err = errors.Join(db.Exec(fmt.Sprintf("PRAGMA cache_size = -%d", memory/16>>10)), r.addFunctions(db), r.addTables(db), db.SetAuthorizer(r.authorize))
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (r *run) authorize(action sqlite3.AuthorizerActionCode, _, _, _, _ string) sqlite3.AuthorizerReturnCode {
	switch action {
	case sqlite3.AUTH_SELECT, sqlite3.AUTH_READ, sqlite3.AUTH_FUNCTION, sqlite3.AUTH_RECURSIVE:
		return sqlite3.AUTH_OK
	default:
		r.refused = true
		return sqlite3.AUTH_DENY
	}
}

func (r *run) prepare(db *sqlite3.Conn) (*sqlite3.Stmt, error) {
	if at := strings.IndexByte(r.Text, 0); at >= 0 {
		return nil, r.errorAt(at, "a query cannot hold a zero byte")
	}
	statement, tail, err := db.Prepare(r.Text)
	if err != nil {
		return nil, r.explain(err, r.Text)
	}
	switch extra := firstToken(tail); {
	case statement == nil:
		return nil, r.errorAt(len(r.Text), "the query is empty")
	case !statement.ReadOnly() || statement.ColumnCount() == 0:
		err = r.errorAt(firstToken(r.Text), onlyReads)
	case extra < len(tail):
		err = r.errorAt(len(r.Text)-len(tail)+extra, "there can be only one statement")
	case statement.BindCount() > 0:
		err = r.errorAt(max(strings.Index(r.Text, cmp.Or(statement.BindName(1), "?")), 0), "a query cannot have parameters")
	default:
		return statement, nil
	}
	_ = statement.Close() // It has not run.
	return nil, err
}

// columnsOf numbers a name that comes twice, as in a join, since a JSON object has a key only once.
func columnsOf(statement *sqlite3.Stmt) []query.Column {
	columns, taken := make([]query.Column, statement.ColumnCount()), map[string]bool{}
	for i := range columns {
		name := statement.ColumnName(i)
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%s_%d", statement.ColumnName(i), n)
		}
		columns[i], taken[name] = query.Column{Name: name, Dynamic: true}, true
	}
	return columns
}

func resultValue(statement *sqlite3.Stmt, column int) model.Value {
	switch statement.ColumnType(column) {
	case sqlite3.NULL:
		return model.Value{}
	case sqlite3.INTEGER:
		return model.IntValue(statement.ColumnInt64(column))
	case sqlite3.FLOAT:
		return model.FloatValue(statement.ColumnFloat(column))
	default:
		// A copy, since reading the next column can move SQLite's memory.
		return query.Text(statement.ColumnText(column))
	}
}

package store

import (
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	"github.com/ncruces/go-sqlite3"

	"github.com/pikit-dev/pikit/api"
)

// tx is a transaction. After its first failure it runs nothing more, and is rolled back.
type tx struct {
	*Store
	err error
}

func (s *Store) read(work func(*tx)) error  { return s.transact("BEGIN", work) }
func (s *Store) write(work func(*tx)) error { return s.transact("BEGIN IMMEDIATE", work) }

func (s *Store) transact(begin string, work func(*tx)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn == nil {
		return errClosed
	}
	defer func() {
		if !s.conn.GetAutocommit() {
			_ = s.conn.Exec("ROLLBACK") // the failure that led here is the one to report
		}
	}()
	t := &tx{Store: s}
	t.exec(begin)
	work(t)
	t.exec("COMMIT")
	return t.err
}

func (t *tx) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *tx) refuse(code api.Code, format string, args ...any) {
	t.fail(api.Errorf(code, format, args...))
}

// each calls visit on every row of a statement.
func (t *tx) each(query string, args []any, visit func(*sqlite3.Stmt)) {
	if t.err != nil {
		return
	}
	statement := t.statements[query]
	if statement == nil {
		statement, _, t.err = t.conn.Prepare(query)
		if t.err != nil {
			return
		}
		t.statements[query] = statement
	}
	for i, argument := range args {
		t.fail(bind(statement, i+1, argument))
	}
	for t.err == nil && statement.Step() {
		visit(statement)
	}
	t.fail(statement.Err())
	t.fail(statement.Reset())
	t.fail(statement.ClearBindings())
}

// bind passes a list as JSON, for json_each.
func bind(statement *sqlite3.Stmt, place int, argument any) error {
	switch v := argument.(type) {
	case string:
		return statement.BindText(place, v)
	case int:
		return statement.BindInt(place, v)
	case int64:
		return statement.BindInt64(place, v)
	case bool:
		return statement.BindBool(place, v)
	case []string:
		return statement.BindJSON(place, append([]string{}, v...))
	}
	return fmt.Errorf("a Go %T cannot be stored", argument)
}

// exec returns the number of rows that the statement changed.
func (t *tx) exec(query string, args ...any) int {
	t.each(query, args, func(*sqlite3.Stmt) {})
	return int(t.conn.Changes())
}

// all returns every row. T is one column, or a struct whose first fields are the columns in order.
func all[T any](t *tx, query string, args ...any) []T {
	rows := []T{}
	t.each(query, args, func(statement *sqlite3.Stmt) {
		var row T
		for column := range statement.ColumnCount() {
			target := reflect.ValueOf(&row).Elem()
			if target.Kind() == reflect.Struct {
				target = target.Field(column)
			}
			switch target.Kind() {
			case reflect.String:
				target.SetString(statement.ColumnText(column))
			case reflect.Bool:
				target.SetBool(statement.ColumnBool(column))
			case reflect.Slice:
				t.fail(json.Unmarshal(statement.ColumnRawText(column), target.Addr().Interface()))
			default:
				target.SetInt(statement.ColumnInt64(column))
			}
		}
		rows = append(rows, row)
	})
	return rows
}

func first[T any](t *tx, query string, args ...any) (row T, found bool) {
	if rows := all[T](t, query, args...); len(rows) > 0 {
		return rows[0], true
	}
	return row, false
}

// list is [all] as a transaction of its own.
func list[T any](s *Store, query string, args ...any) (rows []T, err error) {
	err = s.read(func(t *tx) { rows = all[T](t, query, args...) })
	return rows, err
}

// find is [first] as a transaction of its own. It gives nil when there is no row.
func find[T any](s *Store, query string, args ...any) (*T, error) {
	rows, err := list[T](s, query, args...)
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0], err
}

// change is [tx.exec] as a transaction of its own.
func (s *Store) change(query string, args ...any) error {
	return s.write(func(t *tx) { t.exec(query, args...) })
}

func now() int64 { return time.Now().UnixMilli() }

// Package database keeps the records in SQLite or PostgreSQL. It is the only code that knows SQL.
//
// The statements are the same for both, but for SQLite's search index. Writers take turns, so each may read and then
// write without a race. Storing a change twice, or late, is harmless.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lib/pq"
	_ "modernc.org/sqlite" // registers the driver

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/settings"
)

// ErrEmpty means that nothing has been recorded yet, so that there are no tables to read.
var ErrEmpty = errors.New("it has no records yet: `mailrun send` makes them")

const (
	connectWithin = 5 * time.Second
	// writeWithin bounds one transaction.
	writeWithin = time.Minute
)

// DB is the records' database. It is safe for concurrent use.
type DB struct {
	pool   *sql.DB
	sqlite bool
	// where names the database in errors. It holds no password.
	where string
	// file is SQLite's, as it was when it was opened.
	file fs.FileInfo
}

// Open connects to the database, for reading. It returns ErrEmpty if that has not been made.
func Open(ctx context.Context, r *settings.Records) (*DB, error) { return open(ctx, r, false) }

// Create is Open for a writer: it makes the tables, or brings them up to this release's version.
func Create(ctx context.Context, r *settings.Records) (*DB, error) { return open(ctx, r, true) }

func open(ctx context.Context, r *settings.Records, create bool) (db *DB, err error) {
	db = &DB{sqlite: r.SQLite != "", where: Name(r)}
	if db.sqlite {
		db.pool, err = openSQLite(r.SQLite, create)
	} else {
		db.pool, err = openPostgres(r)
	}
	if err != nil {
		return nil, db.explain(err)
	}
	if db.sqlite {
		db.file, _ = os.Stat(r.SQLite) // if it has just gone, the first query says so
	}
	db.pool.SetMaxOpenConns(4)
	if err := db.prepareSchema(ctx, create); err != nil {
		_ = db.pool.Close()
		return nil, db.explain(err)
	}
	return db, nil
}

// Name says which database the settings mean, without its password.
func Name(r *settings.Records) string {
	address, err := url.Parse(r.Database)
	if r.SQLite != "" || err != nil {
		return r.SQLite
	}
	return "postgres://" + address.Host + address.Path
}

func openSQLite(path string, create bool) (*sql.DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if !create {
			return nil, ErrEmpty
		}
		if err := createPrivate(path); err != nil {
			return nil, err
		}
	}
	// With synchronous(full) a commit outlasts a power cut, and with secure_delete what is erased is overwritten.
	pragmas := []string{"busy_timeout(10000)", "synchronous(full)", "secure_delete(on)", "cache_size(-8000)"}
	options := url.Values{"mode": {"rw"}, "_txlock": {"immediate"}, "_pragma": pragmas}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options.Encode()}
	if strings.HasPrefix(filepath.ToSlash(path), "//") { // a Windows share
		address.Path = filepath.ToSlash(path)
	}
	return sql.Open("sqlite", address.String())
}

// createPrivate makes an empty file that only its owner can read. SQLite would let everyone read it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

func openPostgres(r *settings.Records) (*sql.DB, error) {
	config, err := pq.NewConfig(r.Database)
	if err != nil {
		return nil, err
	}
	if r.PasswordEnv != "" || r.PasswordFile != "" {
		if config.Password, err = (auth.Secret{Env: r.PasswordEnv, File: r.PasswordFile}).Read(); err != nil {
			return nil, err
		}
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectWithin
	}
	connector, err := pq.NewConnectorConfig(config)
	if err != nil {
		return nil, err
	}
	connector.Dialer(impatientDialer{})
	return sql.OpenDB(connector), nil
}

// Replaced reports whether SQLite's file has been moved, deleted or replaced since it was opened. What is written
// to it then would be lost.
func (db *DB) Replaced() bool {
	if !db.sqlite {
		return false
	}
	now, err := os.Stat(db.where)
	return err != nil || !os.SameFile(db.file, now)
}

// Close ends the connections.
func (db *DB) Close() error { return db.pool.Close() }

func (db *DB) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("records.database %s: %w", db.where, err)
}

// A querier is the pool, or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// collect runs a query, and makes a value of each row.
func collect[T any](ctx context.Context, from querier, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := from.QueryContext(ctx, query, clean(args)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var value T
		if err := scan(rows, &value); err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, rows.Err()
}

// scanOne is collect's scan for a query of one column.
func scanOne[T any](rows *sql.Rows, value *T) error { return rows.Scan(value) }

// clean readies arguments for either database. PostgreSQL refuses U+0000 and bytes that are not UTF-8, and one
// such mail would hold up all records. Times are text that SQLite can sort and PostgreSQL can parse.
func clean(args []any) []any {
	for i, arg := range args {
		switch value := arg.(type) {
		case string:
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(value, "\uFFFD"), "\x00", "\uFFFD")
		case time.Time:
			args[i] = value.UTC().Format("2006-01-02T15:04:05.000Z")
		}
	}
	return args
}

// A tx is one writer's turn.
type tx struct {
	ctx      context.Context
	sql      *sql.Tx
	sqlite   bool
	prepared map[string]*sql.Stmt
}

// write calls do in a transaction, while no other writer runs.
func (db *DB) write(ctx context.Context, do func(*tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, writeWithin)
	defer cancel()
	begun, err := db.pool.BeginTx(ctx, nil)
	if err != nil {
		return db.explain(err)
	}
	defer begun.Rollback() //nolint:errcheck // It does nothing after a commit.
	t := &tx{ctx: ctx, sql: begun, sqlite: db.sqlite, prepared: map[string]*sql.Stmt{}}
	if !db.sqlite { // SQLite's transaction has begun by taking the lock.
		// The server must free the lock of a writer whose machine has died.
		_, err = begun.ExecContext(ctx, `SET LOCAL idle_in_transaction_session_timeout = '2min'; SELECT 1 FROM hand_over FOR UPDATE`)
	}
	if err == nil {
		err = do(t)
	}
	if err == nil {
		err = begun.Commit()
	}
	return db.explain(err)
}

// statement prepares a query once for each transaction.
func (t *tx) statement(query string) (statement *sql.Stmt, err error) {
	statement = t.prepared[query]
	if statement == nil {
		statement, err = t.sql.PrepareContext(t.ctx, query)
		t.prepared[query] = statement
	}
	return statement, err
}

// statementContext spares SQLite's driver a goroutine for each statement. The transaction's own context still ends it.
func (t *tx) statementContext() context.Context {
	if t.sqlite {
		return context.Background()
	}
	return t.ctx
}

func (t *tx) exec(query string, args ...any) error {
	statement, err := t.statement(query)
	if err == nil {
		_, err = statement.ExecContext(t.statementContext(), clean(args)...)
	}
	return err
}

// QueryContext makes a tx a querier.
func (t *tx) QueryContext(_ context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := t.statement(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(t.statementContext(), args...)
}

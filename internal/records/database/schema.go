package database

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/service/backoff"
)

// version is the schema's. Each has the files schema/N.sql for both databases, and one for each alone.
// A released version is never edited: ../testdata has a sample of each, which every later release must open.
const version = 1

const versionTable = "schema_version"

//go:embed schema
var schema embed.FS

// prepareSchema refuses tables that a newer mailrun made, and with create makes or updates them.
func (db *DB) prepareSchema(ctx context.Context, create bool) error {
	stored, err := db.storedVersion(ctx)
	switch {
	case err != nil || stored == version:
		return err
	case stored > version:
		return fmt.Errorf("its tables have version %d and this mailrun reads version %d: upgrade mailrun", stored, version)
	case !create:
		return ErrEmpty
	}
	return db.migrateBesideOthers(ctx)
}

// migrateBesideOthers allows for other processes that are making the same tables. The loser of such a race gets an
// error at once, though the winner may not have finished.
func (db *DB) migrateBesideOthers(ctx context.Context) error {
	const attempts = 6
	pauses := backoff.Doubling{First: 20 * time.Millisecond, Longest: time.Second}
	for attempt := 1; ; attempt++ {
		err := db.migrate(ctx)
		if err == nil {
			return nil
		}
		if stored, _ := db.storedVersion(ctx); stored == version {
			return nil
		}
		if attempt == attempts || !service.Sleep(ctx, pauses.After(attempt)) {
			return err
		}
	}
}

func (db *DB) storedVersion(ctx context.Context) (stored int, err error) {
	exists := `SELECT count(to_regclass('` + versionTable + `'))`
	if db.sqlite {
		exists = `SELECT count(*) FROM sqlite_schema WHERE name = '` + versionTable + `'`
	}
	if err := db.pool.QueryRowContext(ctx, exists).Scan(&stored); err != nil || stored == 0 {
		return 0, err
	}
	err = db.pool.QueryRowContext(ctx, `SELECT coalesce(max(version_id), 0) FROM `+versionTable).Scan(&stored)
	return stored, err
}

func (db *DB) migrate(ctx context.Context) error {
	var migrations []*goose.Migration
	for n := int64(1); n <= version; n++ {
		up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, db.statementsOf(n))
			return err
		}}
		migrations = append(migrations, goose.NewGoMigration(n, up, nil))
	}
	options := []goose.ProviderOption{goose.WithGoMigrations(migrations...), goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true)}
	dialect := goose.DialectPostgres
	if db.sqlite {
		dialect = goose.DialectSQLite3
		// With a write-ahead log, a slow reader does not hold up the recording. The file remembers this.
		if _, err := db.pool.ExecContext(ctx, `PRAGMA journal_mode = wal`); err != nil {
			return err
		}
	} else {
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 30))
		if err != nil {
			return err
		}
		options = append(options, goose.WithSessionLocker(locker))
	}
	provider, err := goose.NewProvider(dialect, db.pool, nil, options...)
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}

func (db *DB) statementsOf(n int64) string {
	read := func(suffix string) string {
		text, _ := schema.ReadFile(fmt.Sprintf("schema/%d%s.sql", n, suffix)) // a version may need nothing of one kind
		return string(text)
	}
	if !db.sqlite {
		return read("") + read(".postgres")
	}
	// SQLite keeps a table in the order of its key only if that key's type is spelt integer.
	return strings.NewReplacer("bigint", "integer", "timestamptz", "text").Replace(read("")) + read(".sqlite")
}

package records

import (
	"context"
	"errors"
	"sync"

	"github.com/mailrun/mailrun/internal/records/database"
	"github.com/mailrun/mailrun/internal/settings"
)

// ErrNoRecords means that the settings have no [records].
var ErrNoRecords = errors.New("the settings have no [records]")

// A connection opens the database when it is first needed.
type connection struct {
	settings *settings.Records
	// open is database.Open or database.Create.
	open func(context.Context, *settings.Records) (*database.DB, error)

	mu sync.Mutex
	db *database.DB
}

func (c *connection) get(ctx context.Context) (*database.DB, error) {
	if c.settings == nil {
		return nil, ErrNoRecords
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.db != nil && !c.db.Replaced() {
		return c.db, nil
	}
	if c.db != nil {
		_ = c.db.Close() // its file has gone
	}
	var err error
	c.db, err = c.open(ctx, c.settings)
	return c.db, err
}

func (c *connection) close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.db == nil {
		return nil
	}
	db := c.db
	c.db = nil
	return db.Close()
}

// isAbsent reports whether an error of get only means that there are no records to read.
func isAbsent(err error) bool {
	return errors.Is(err, ErrNoRecords) || errors.Is(err, database.ErrEmpty)
}

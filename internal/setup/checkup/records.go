package checkup

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
	"github.com/mailrun/mailrun/internal/records/store"
	"github.com/mailrun/mailrun/internal/settings"
)

// records opens the database without making it. In a store that exists, it writes a small file and removes it again.
func (r *report) records(ctx context.Context, s *settings.Settings) {
	if s.Records == nil {
		return
	}
	db, err := database.Open(ctx, s.Records)
	switch {
	case errors.Is(err, database.ErrEmpty):
		r.add(OK, "the first `send` will make the tables in %s", database.Name(s.Records))
	case err != nil:
		r.unreached(err, "start the database or correct records.database, and run this as the user that `send` runs as")
	default:
		r.add(OK, "the database %s opens", database.Name(s.Records))
		_ = db.Close() // nothing was written
	}
	if _, err := os.Stat(s.Records.Folder); s.Records.Folder != "" && errors.Is(err, fs.ErrNotExist) {
		r.add(OK, "`send` will make the folder %s for the first file", s.Records.Folder)
		return
	}
	if err := store.New(s.Records).Try(ctx); err != nil {
		r.unreached(err, "correct records.files, and let this user read, write and delete there")
		return
	}
	r.add(OK, "the store %s takes a file and gives it back", s.Records.Files)
}

func (r *report) memory(s *settings.Settings, memory queue.Memory) {
	if memory.Used > 0 && memory.Limit == 0 {
		r.add(Warning, "it has no maxmemory, so when memory runs out the system kills it, and mail does not wait for room; "+
			"run CONFIG SET maxmemory with about half of the machine's memory, and CONFIG REWRITE in redis-cli")
	}
	for _, problem := range alert.NearlyFull(s, memory) {
		r.add(Warning, "%s", problem.Text.EN)
	}
}

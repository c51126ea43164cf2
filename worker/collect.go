package worker

import (
	"context"
	"fmt"
	"slices"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// products are what a step that succeeded has left in its folders.
type products struct {
	// files are the job's own output files, and uploaded those of them that Redis did not have yet.
	files, uploaded []queue.File
	// values has the text of each value that the step gave, by its declared name. It has not been checked.
	values map[string]string
	// log says what was passed over.
	log string
}

// collect reads a step's values and stores its output files.
func (e *executor) collect(ctx context.Context, t task) (products, error) {
	var left products
	if len(t.step.Gives) > 0 {
		values, passedOver, err := e.workspace.collectValues(t.step)
		if err != nil {
			return products{}, fmt.Errorf("the step finished, but a value could not be read: %w", err)
		}
		for name, text := range values {
			values[name] = e.secrets.mask().Hide(text)
		}
		left.values = values
		left.log = e.passedOver("$MAILRUN_VALUES, since gives does not name them", passedOver)
	}

	shared, carried := t.output()
	var out output
	err := e.persist(ctx, func() (err error) {
		out, err = e.workspace.collectOutput(ctx, e.Queue, carried, e.Settings.Limits.OutputMB, t.step.OutputEncoding())
		return err
	})
	if err != nil {
		return products{}, fmt.Errorf("the step finished, but its output could not be kept: %w", err)
	}
	left.files = slices.DeleteFunc(out.files, func(file queue.File) bool { return slices.Contains(shared, file) })
	left.uploaded = out.uploaded
	left.log += e.passedOver("$MAILRUN_OUTPUT, since links are not followed", out.passedOver)
	return left, nil
}

func (e *executor) passedOver(where string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	list := e.secrets.mask().Hide(fmt.Sprintf("%q", names))
	return fmt.Sprintf("[passed over in %s: %s]\n", where, clip.Head(list, 1<<10))
}

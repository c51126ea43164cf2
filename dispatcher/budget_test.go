package dispatcher

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

func TestThePartsOfAMailShareOneBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := func(context.Context) (string, error) {
			time.Sleep(readingTime * 2 / 3)
			return "read", nil
		}
		began, left := time.Now(), &budget{readingTime}
		if got, err := within(t.Context(), left, slow); got != "read" || err != nil {
			t.Errorf("the first part gave %q, %v", got, err)
		}
		_, err := within(t.Context(), left, slow)
		if !errors.Is(err, catalog.MailTooSlow.With(25)) || time.Since(began) != readingTime {
			t.Errorf("after %v: %v", time.Since(began), err)
		}
		time.Sleep(readingTime) // The reader that was left behind ends.
	})
}

func TestAPanicIsARefusal(t *testing.T) {
	_, err := within(t.Context(), &budget{readingTime}, func(context.Context) (int, error) { panic("index out of range") })
	if !errors.Is(err, catalog.MailBrokeReader) {
		t.Errorf("got %v", err)
	}
}

func TestStoppingEndsTheReadingAndRefusesNothing(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	_, err := within(ctx, &budget{readingTime}, func(context.Context) (int, error) {
		stop()
		<-t.Context().Done()
		return 0, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

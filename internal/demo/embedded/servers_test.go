package embedded

import (
	"net/smtp"
	"slices"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"github.com/redis/go-redis/v9"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T) *Servers {
	t.Helper()
	s, err := Start()
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func inboxOf(t *testing.T, s *Servers, address string) (mails []string) {
	t.Helper()
	client, err := imapclient.DialInsecure(s.IMAPAddr, nil)
	must(t, err)
	defer client.Close()
	must(t, client.Login(address, s.Password).Wait())
	_, err = client.Select("INBOX", nil).Wait()
	must(t, err)
	found, err := client.Fetch(imap.UIDSetNum(1, 2, 3), &imap.FetchOptions{BodySection: []*imap.FetchItemBodySection{{}}}).Collect()
	must(t, err)
	for _, m := range found {
		mails = append(mails, string(m.BodySection[0].Bytes))
	}
	return mails
}

func TestSubmittedMailReachesEachRecipient(t *testing.T) {
	const first, second = "Subject: first\r\n\r\n1\r\n", "Subject: second\r\n\r\n2\r\n"
	s := start(t)
	must(t, s.Deliver([]byte(first)))
	changed := s.Changed()
	to := []string{"Robot@example.com", "aiko@example.com"}
	must(t, smtp.SendMail(s.SMTPAddr, smtp.PlainAuth("", "ken@example.com", s.Password, "127.0.0.1"), "ken@example.com", to, []byte(second)))
	<-changed
	if sent := s.Sent(); len(sent) != 1 || !slices.Equal(sent[0].To, to) || string(sent[0].Raw) != second {
		t.Errorf("sent %+v", sent)
	}
	for address, want := range map[string][]string{s.Username: {first, second}, "aiko@example.com": {second}, "ken@example.com": nil} {
		if got := inboxOf(t, s, address); !slices.Equal(got, want) {
			t.Errorf("%s has %q", address, got)
		}
	}
}

func TestKeysExpire(t *testing.T) {
	client := redis.NewClient(&redis.Options{Addr: start(t).RedisAddr})
	defer client.Close()
	must(t, client.Set(t.Context(), "kept", 1, time.Hour).Err())
	must(t, client.Set(t.Context(), "brief", 1, 10*time.Millisecond).Err())
	for client.Exists(t.Context(), "brief").Val() == 1 {
		time.Sleep(10 * time.Millisecond)
	}
	if client.Exists(t.Context(), "kept").Val() != 1 {
		t.Error("a key with an hour to live has gone")
	}
}

package settings

import (
	"reflect"
	"slices"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

// inherit fills in what a [[mailbox]] leaves out from the top level's mailbox, before either has its defaults.
func (m *Mailbox) inherit(top *Mailbox) {
	inheritKeys(&m.Senders, &top.Senders)
	ownOAuth := m.OAuth != nil
	m.OAuth = inheritOAuth(m.OAuth, top.OAuth)
	givesServers := !reflect.ValueOf(m.IMAP).IsZero() || !reflect.ValueOf(m.SMTP).IsZero()
	if m.Graph != nil || top.Graph != nil && !givesServers {
		m.inheritGraph(top, ownOAuth)
		return
	}
	reading, sending := top.readingAndSending()
	inheritKeys(&m.IMAP.Reading, reading)
	inheritKeys(&m.SMTP.Sending, sending)
	inheritAccount(&m.IMAP.Account, top.IMAP.Account, ownOAuth)
	inheritAccount(&m.SMTP.Account, top.SMTP.Account, ownOAuth)
	if m.SMTP.Helo == "" {
		m.SMTP.Helo = top.SMTP.Helo
	}
}

func (m *Mailbox) inheritGraph(top *Mailbox, ownOAuth bool) {
	if m.Graph == nil {
		m.Graph = &Graph{}
	}
	if top.Graph != nil {
		api := top.Graph.API
		if ownOAuth {
			api.OAuth = nil
		}
		if m.Graph.Inbox == "" { // The top level's user would have the same inbox read twice.
			api.User = ""
		}
		inheritKeys(&m.Graph.API, &api)
	}
	reading, sending := top.readingAndSending()
	inheritKeys(&m.Graph.Reading, reading)
	inheritKeys(&m.Graph.Sending, sending)
}

// inheritAccount takes the top level's password or oauth table only if the mailbox has no login of its own.
func inheritAccount(own *auth.Account, top auth.Account, ownOAuth bool) {
	if ownOAuth || hasLogin(own) {
		top.PasswordEnv = ""
		top.PasswordFile = ""
		top.OAuth = nil
	}
	inheritKeys(own, &top)
}

// inheritOAuth shares the top level's table, and so its tokens, with a mailbox that has none.
func inheritOAuth(own, top *auth.OAuth) *auth.OAuth {
	if own == nil {
		return top
	}
	if top != nil && (own.Flow == "" || own.Flow == top.Flow) {
		inheritKeys(own, top,
			[]string{"tenant", "token_url"},
			[]string{"client_secret_env", "client_secret_file", "certificate_file", "key_file"},
			[]string{"refresh_token_env", "refresh_token_file"})
	}
	return own
}

// inheritKeys copies from top each key that own leaves out. Each list of alternatives names keys that say one thing
// in different ways: if own has any of them, it inherits none of them.
func inheritKeys[Table any](own, top *Table, alternatives ...[]string) {
	to := reflect.ValueOf(own).Elem()
	from := reflect.ValueOf(top).Elem()
	var settled []string
	for i := range to.NumField() {
		key := to.Type().Field(i).Tag.Get("toml")
		if key == "" || key == "-" || !to.Field(i).IsZero() {
			settled = append(settled, key)
			for _, keys := range alternatives {
				if slices.Contains(keys, key) {
					settled = append(settled, keys...)
				}
			}
		}
	}
	for i := range to.NumField() {
		if !slices.Contains(settled, to.Type().Field(i).Tag.Get("toml")) {
			to.Field(i).Set(from.Field(i))
		}
	}
}

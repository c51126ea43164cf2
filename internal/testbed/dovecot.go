package testbed

import (
	"crypto/tls"
	_ "embed"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"github.com/emersion/go-imap/v2"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

//go:embed dovecot.conf
var dovecotTemplate string

type dovecotConfig struct {
	Dir, Log, Password string
	User, Group        string // who owns the mail
	Root, TLS, Tokens  bool
	PlainPort, TLSPort int // 0 turns one off
	Caps               []imap.Cap
	ReplaceCaps        bool
	Extra              string
}

// startDovecot leaves the address it listens on in addr.
func startDovecot(t testing.TB, program string, s setup, certificates *tls.Config, addr *string) *daemon {
	t.Helper()
	c := dovecotConfig{
		Password: Password, Root: os.Geteuid() == 0, TLS: certificates != nil, Tokens: s.tokens != nil,
		Caps: s.caps, ReplaceCaps: s.caps != nil, Extra: s.dovecot,
	}
	c.User, c.Group = mailOwner(t)
	return startDaemon(t, "starting up", func(dir string) []string {
		*addr = freeAddr(t)
		c.Dir = dir
		c.Log = logIn(dir)
		c.PlainPort = portOf(*addr)
		if s.tls == auth.ImplicitTLS {
			c.PlainPort, c.TLSPort = 0, c.PlainPort
		}
		c.prepareFolder(t, certificates, s.tokens)
		return []string{program, "-F", "-c", filepath.Join(dir, "dovecot.conf")}
	})
}

func (c dovecotConfig) prepareFolder(t testing.TB, certificates *tls.Config, tokens *TokenServer) {
	t.Helper()
	var config strings.Builder
	must(t, template.Must(template.New("").Parse(dovecotTemplate)).Execute(&config, c))
	files := map[string][]byte{"dovecot.conf": []byte(config.String())}
	if c.TLS {
		files["cert.pem"] = toPEM("CERTIFICATE", certificates.Certificates[0].Certificate[0])
		files["key.pem"] = keyPEM(t, certificates.Certificates[0].PrivateKey)
	}
	if c.Tokens {
		files["oauth2.conf"] = []byte("tokeninfo_url = " + tokens.server.URL + "/info?token=\nusername_attribute = email\n")
	}
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(c.Dir, name), content, 0o644))
	}
	mail := filepath.Join(c.Dir, "mail")
	must(t, os.MkdirAll(mail, 0o777))
	must(t, os.Chmod(mail, 0o777))
	must(t, os.Chmod(c.Dir, 0o755))
}

// mailOwner is the test's own user, unless that is root, whose mail Dovecot will not touch.
func mailOwner(t testing.TB) (name, group string) {
	t.Helper()
	owner, err := user.Current()
	if os.Geteuid() == 0 {
		owner, err = user.Lookup("nobody")
	}
	must(t, err)
	primary, err := user.LookupGroupId(owner.Gid)
	must(t, err)
	return owner.Username, primary.Name
}

package settings

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

// Role says what an [[access]] block lets its holders do.
type Role string

// The roles.
const (
	RoleSubmit  Role = "submit"  // starts jobs, and reads those that it started
	RoleView    Role = "view"    // reads every job
	RoleOperate Role = "operate" // reads, starts and changes jobs
)

// ConsoleName is how the history names whoever has $MAILRUN_CONSOLE_TOKEN.
const ConsoleName = "console"

// SignInCallback is the console's path to which the issuer sends people back.
const SignInCallback = "/signin/callback"

// Access is an [[access]] block: a program with a token, or people who sign in, and what they may do.
type Access struct {
	Name      string   `toml:"name"`
	TokenEnv  string   `toml:"token_env"`
	TokenFile string   `toml:"token_file"`
	People    []string `toml:"people"`
	Role      Role     `toml:"role"`
	// Processes limits the role to those named. It is nil for all of them.
	Processes []string `toml:"processes"`
}

// Token says where the block's token is kept.
func (a *Access) Token() auth.Secret { return auth.Secret{Env: a.TokenEnv, File: a.TokenFile} }

// HasToken reports whether the block is for a token, and not for people.
func (a *Access) HasToken() bool { return a.TokenEnv != "" || a.TokenFile != "" }

// OIDC is the [oidc] table: the office's own sign-in.
type OIDC struct {
	Issuer           string `toml:"issuer"`
	ClientID         string `toml:"client_id"`
	ClientSecretEnv  string `toml:"client_secret_env"`
	ClientSecretFile string `toml:"client_secret_file"`
	// RedirectURL is for a proxy that hides the address that people use. By default it follows each request.
	RedirectURL string `toml:"redirect_url"`
}

// ClientSecret says where the client's secret is kept.
func (o *OIDC) ClientSecret() auth.Secret {
	return auth.Secret{Env: o.ClientSecretEnv, File: o.ClientSecretFile}
}

func (s *Settings) prepareAccess(c checker) {
	names := map[string]bool{}
	for _, access := range s.Access {
		in := c.in("access %q: ", access.Name)
		in.need(isName(access.Name), "name", nameFix)
		in.need(access.Name != ConsoleName, "name", "the history keeps this name for $%s: choose another", ConsoleToken)
		in.need(!names[access.Name], "name", "two blocks have it: rename one")
		names[access.Name] = true
		access.prepareHolders(in, s)
		access.prepareRole(in, s)
	}
	if s.OIDC != nil {
		s.OIDC.prepare(c.in("oidc."), s)
	}
}

func (a *Access) prepareHolders(c checker, s *Settings) {
	a.TokenFile = s.absolute(a.TokenFile)
	c.add(a.Token().Check("token"))
	c.need(a.HasToken() || len(a.People) > 0, "token_env", "is missing: name the variable that holds the token, or give token_file or people")
	c.need(!a.HasToken() || a.People == nil, "people", "a block is for a token or for people: make it two blocks")
	c.need(len(a.People) == 0 || s.OIDC != nil, "people", "they sign in through [oidc], which is missing")
	c.in("people: ").add(Addresses(a.People).tidy(false))
	c.need(!slices.Contains(a.People, "*"), "people", `"*" would let in anyone whom the issuer knows: write *@domain, addresses or groups`)
}

func (a *Access) prepareRole(c checker, s *Settings) {
	c.need(slices.Contains([]Role{RoleSubmit, RoleView, RoleOperate}, a.Role), "role", `write "submit", "view" or "operate"`)
	c.need(a.Processes == nil || len(a.Processes) > 0, "processes", "name at least one, or leave the key out for all")
	for _, name := range a.Processes {
		c.need(s.Process(name) != nil, "processes", "there is no process %q; there are: %s", name, strings.Join(s.Names(), ", "))
	}
}

func (o *OIDC) prepare(c checker, s *Settings) {
	o.ClientSecretFile = s.absolute(o.ClientSecretFile)
	c.need(auth.IsPrivateURL(o.Issuer), "issuer", `give the issuer's https:// address, as in "https://accounts.google.com"; http:// is for loopback only`)
	c.need(o.ClientID != "", "client_id", "is missing: give the id under which the console is registered with the issuer")
	c.need(o.ClientSecret() != auth.Secret{}, "client_secret_env", "is missing: name the variable that holds the client secret, or give client_secret_file")
	c.add(o.ClientSecret().Check("client_secret"))
	c.need(o.RedirectURL == "" || auth.IsPrivateURL(o.RedirectURL) && strings.HasSuffix(o.RedirectURL, SignInCallback),
		"redirect_url", "write the console's https:// address, followed by %s", SignInCallback)
}

package auth

import (
	"errors"
	"fmt"
	"strings"
)

// An API is a mailbox that is reached over HTTP, as the [graph] settings give it.
type API struct {
	User   string `toml:"user"`
	URL    string `toml:"url"`
	CAFile string `toml:"ca_file"` // PEM certificates to trust beside the system's
	OAuth  *OAuth `toml:"oauth"`
}

// Prepare makes the paths absolute against dir and validates the rest. An error starts with the key at fault.
func (a *API) Prepare(dir string) error {
	anchor(dir, &a.CAFile)
	a.URL = strings.TrimSuffix(strings.TrimSuffix(a.URL, "/"), "/v1.0")
	switch {
	case a.User == "":
		return errors.New("user: is missing; give the mailbox's address")
	case !isPrivateURL(a.URL) || strings.ContainsAny(a.URL, "?#"):
		return errors.New(`url: must be an address such as "https://graph.microsoft.com", since tokens are sent there; http:// is for loopback only`)
	case a.OAuth == nil:
		return errors.New("oauth: is missing; Graph takes no password, so add an [oauth] table")
	case a.OAuth.Flow == ServiceAccount:
		return errors.New(`oauth.flow: "service_account" is Google's; Graph takes "client_credentials" or "refresh_token"`)
	}
	a.OAuth.anchor(dir)
	if err := a.OAuth.check(); err != nil {
		return fmt.Errorf("oauth.%w", err)
	}
	return nil
}

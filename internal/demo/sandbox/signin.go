package sandbox

import (
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/settings"
)

// mostAccounts keeps the issuer's page short for a large office.
const mostAccounts = 200

// startIssuer stands in for the office's own sign-in, if it has one.
func (s *Sandbox) startIssuer(original *settings.Settings) (err error) {
	if original.OIDC == nil {
		return nil
	}
	if s.issuer, err = embedded.StartIssuer(accountsOf(original)...); err != nil {
		return err
	}
	s.trial.Issuer = s.issuer.URL
	s.trial.ClientID = s.issuer.ClientID
	return nil
}

// accountsOf lists the people who have a role, with their roles.
func accountsOf(s *settings.Settings) (accounts []embedded.Account) {
	var addresses []string
	for _, access := range s.Access {
		addresses = append(addresses, slices.DeleteFunc(slices.Clone(access.People), func(entry string) bool {
			return !people.IsAddress(entry) || strings.HasPrefix(entry, "*")
		})...)
	}
	if directory, err := s.People(); err == nil {
		for _, person := range directory.All() {
			addresses = append(addresses, person.Address)
		}
	}
	slices.Sort(addresses)
	for _, address := range slices.Compact(addresses) {
		if roles := rolesOf(s, address); roles != "" && len(accounts) < mostAccounts {
			accounts = append(accounts, embedded.Account{Address: address, Note: roles})
		}
	}
	return accounts
}

func rolesOf(s *settings.Settings, address string) string {
	var roles []string
	for _, access := range s.Access {
		if listed, _ := s.Admits(access.People, address); !listed {
			continue
		}
		processes := "all processes"
		if access.Processes != nil {
			processes = strings.Join(access.Processes, ", ")
		}
		roles = append(roles, string(access.Role)+": "+processes)
	}
	return strings.Join(roles, "; ")
}

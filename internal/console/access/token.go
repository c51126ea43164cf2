package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"strings"

	"github.com/mailrun/mailrun/internal/settings"
)

// ShortestToken is the least number of characters in a token. Nothing slows down wrong guesses, so it must be random.
const ShortestToken = 16

// ErrNoWayIn means that there is neither a token nor anyone who could sign in.
var ErrNoWayIn = errors.New("nobody could get into the console")

// A digest stands for a secret. Digests all have one length, so comparing them takes the same time for any guess.
type digest [sha256.Size]byte

func digestOf(secret string) digest { return sha256.Sum256([]byte(strings.TrimSpace(secret))) }

func (d digest) equals(other digest) bool { return subtle.ConstantTimeCompare(d[:], other[:]) == 1 }

// A token is a secret, with the block that it opens.
type token struct {
	digest digest
	grant  *settings.Access
}

// readTokens returns the tokens that can be used, and a problem for each that cannot.
func readTokens(s *settings.Settings, consoleToken string) (tokens []token, problems []error) {
	if consoleToken != "" {
		tokens = append(tokens, token{digestOf(consoleToken), &settings.Access{Name: settings.ConsoleName, Role: settings.RoleOperate}})
	}
	for _, grant := range s.Access {
		if !grant.HasToken() {
			continue
		}
		secret, err := grant.Token().Read()
		if err == nil && len(strings.TrimSpace(secret)) < ShortestToken {
			err = fmt.Errorf("its token needs %d characters or more; make one with: openssl rand -hex 16", ShortestToken)
		}
		if err != nil {
			problems = append(problems, s.Problem(fmt.Sprintf("access %q", grant.Name), "%v", err))
			continue
		}
		tokens = append(tokens, token{digestOf(secret), grant})
	}
	return tokens, problems
}

// holders returns the blocks that a token opens. It compares every token, whichever of them matches.
func holders(tokens []token, given digest) (grants []*settings.Access) {
	for _, t := range tokens {
		if t.digest.equals(given) {
			grants = append(grants, t.grant)
		}
	}
	return grants
}

// Check refuses tokens and a client secret that the console could not use. It reaches no server.
func Check(s *settings.Settings, consoleToken string) error {
	if consoleToken == "" && len(s.Access) == 0 {
		return ErrNoWayIn
	}
	tokens, problems := readTokens(s, consoleToken)
	for _, t := range tokens {
		if first := holders(tokens, t.digest)[0]; first != t.grant {
			problems = append(problems, s.Problem(fmt.Sprintf("access %q", t.grant.Name), "it has the same token as %q: give each its own", first.Name))
		}
	}
	if s.OIDC != nil {
		if _, err := s.OIDC.ClientSecret().Read(); err != nil {
			problems = append(problems, s.Problem("oidc", "%v", err))
		}
	}
	return errors.Join(problems...)
}

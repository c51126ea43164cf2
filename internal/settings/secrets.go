package settings

import (
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
)

// ConsoleToken is the variable that holds the console's secret.
const ConsoleToken = "MAILRUN_CONSOLE_TOKEN"

// Environment is what steps and the alert command inherit: all but the mail and console secrets, and any
// outer job's variables. MAILRUN_CONFIG is set, so that `mailrun notify` and `submit` work from a step.
func (s *Settings) Environment() []string {
	hidden := slices.Concat(s.mailSecretVariables(), s.recordsVariables(), []string{
		ConsoleToken, "MAILRUN_CONFIG", "MAILRUN_JOB", "MAILRUN_STEP", "MAILRUN_ATTEMPT", "MAILRUN_REVISION",
		"MAILRUN_FROM", "MAILRUN_ROW", "MAILRUN_INPUT", "MAILRUN_OUTPUT",
	})
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "MAILRUN_PARAM_") || slices.ContainsFunc(hidden, func(secret string) bool {
			return name == secret || runtime.GOOS == "windows" && strings.EqualFold(name, secret)
		})
	})
	return append(inherited, "MAILRUN_CONFIG="+s.Path)
}

// Redactor hides the Redis passwords, which a step can read, in text that a step wrote.
func (s *Settings) Redactor() *strings.Replacer {
	password, _ := s.RedisPassword() // one that cannot be read cannot leak
	secrets := []string{password}
	if address, err := url.Parse(s.Redis.URL); err == nil {
		inURL, _ := address.User.Password()
		secrets = append(secrets, inURL, address.Query().Get("password"))
	}
	var pairs []string
	for _, secret := range secrets {
		if secret != "" {
			pairs = append(pairs, secret, "[hidden]")
		}
	}
	return strings.NewReplacer(pairs...)
}

package settings

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

// ConsoleToken is the variable that holds the console's secret.
const ConsoleToken = "MAILRUN_CONSOLE_TOKEN"

// Secrets are found by their settings' keys, wherever they stand, so that no table's can be forgotten:
// a key that ends in _env names a variable with a secret, and one that ends in _file, but for ca_file, a file with one.

// jobVariables are set for each step. A worker that was itself started by a step must not pass its own on.
var jobVariables = []string{
	"MAILRUN_CONFIG", "MAILRUN_JOB", "MAILRUN_STEP", "MAILRUN_ATTEMPT", "MAILRUN_REVISION",
	"MAILRUN_FROM", "MAILRUN_ROW", "MAILRUN_ROWS", "MAILRUN_INPUT", "MAILRUN_OUTPUT", "MAILRUN_VALUES",
}

// Environment is what steps and the alert command inherit: all but the secret variables and any outer job's.
// MAILRUN_CONFIG is set, so that `mailrun notify` and `submit` work from a step.
func (s *Settings) Environment() []string {
	hidden := slices.Concat(s.SecretVariables(), jobVariables)
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "MAILRUN_PARAM_") || slices.ContainsFunc(hidden, func(secret string) bool {
			return name == secret || runtime.GOOS == "windows" && strings.EqualFold(name, secret)
		})
	})
	if s.original != nil {
		inherited = append(inherited, TryVariable+"=1")
	}
	return append(inherited, "MAILRUN_CONFIG="+s.Path)
}

// SecretVariables lists the variables that no step may see. Redis's is not one, since `mailrun notify` needs it.
func (s *Settings) SecretVariables() []string {
	s = s.withRealSecrets()
	names := []string{ConsoleToken}
	eachText(reflect.ValueOf(s), func(table reflect.Type, key, text string) {
		if strings.HasSuffix(key, "_env") && table != reflect.TypeOf(s.Redis) {
			names = append(names, text)
		}
	})
	return names
}

// SecretFiles lists the files that hold secrets, the steps' own included.
func (s *Settings) SecretFiles() []string {
	s = s.withRealSecrets()
	var paths []string
	eachText(reflect.ValueOf(s), func(_ reflect.Type, key, text string) {
		if strings.HasSuffix(key, "_file") && key != "ca_file" {
			paths = append(paths, s.absolute(text))
		}
	})
	for _, p := range s.Processes {
		for _, step := range p.Steps {
			for _, path := range step.Secrets {
				paths = append(paths, s.absolute(path))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// SecretValues reads every secret that this machine has, so that it can be hidden in what steps print.
// One that cannot be read is left out, since a step cannot read it either.
func (s *Settings) SecretValues() []string {
	s = s.withRealSecrets()
	var values []string
	for _, name := range append(s.SecretVariables(), s.Redis.PasswordEnv) {
		values = append(values, os.Getenv(name))
	}
	for _, path := range s.SecretFiles() {
		// Reading a pipe or a device could wait for ever.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			text, _ := auth.Secret{File: path}.Read()
			values = append(values, secretsInFile(text)...)
		}
	}
	eachText(reflect.ValueOf(s), func(_ reflect.Type, _, text string) {
		if address, err := url.Parse(text); err == nil && address.Scheme != "" {
			password, _ := address.User.Password()
			values = append(values, password, address.Query().Get("password"))
		}
	})
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// secretsInFile returns a file's text or, for a service account's key file, the one part that is secret.
func secretsInFile(text string) []string {
	var account struct {
		PrivateKey string `json:"private_key"`
	}
	if json.Unmarshal([]byte(text), &account) == nil && account.PrivateKey != "" {
		return []string{account.PrivateKey}
	}
	return []string{text}
}

// StepSecrets reads a step's own secrets, by the name of their variable. It reads them afresh each time.
func (s *Settings) StepSecrets(step *Step) (map[string]string, error) {
	if len(step.Secrets) == 0 {
		return nil, nil
	}
	values := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(step.Secrets)) {
		value, err := auth.Secret{File: s.absolute(step.Secrets[name])}.Read()
		if err != nil {
			return nil, fmt.Errorf("secrets.%s: %w", name, err)
		}
		values[name] = value
	}
	return values, nil
}

// eachText visits the settings under v that are strings and not empty. Processes are passed over: they have many
// settings, and no secrets but their steps'.
func eachText(v reflect.Value, visit func(table reflect.Type, key, text string)) {
	switch v.Kind() {
	case reflect.Pointer:
		eachText(v.Elem(), visit)
	case reflect.Slice:
		for i := range v.Len() {
			eachText(v.Index(i), visit)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
			switch {
			case key == "-" || key == "process" || key == "" && !field.Anonymous:
			case value.Kind() != reflect.String:
				eachText(value, visit)
			case value.String() != "":
				visit(v.Type(), key, value.String())
			}
		}
	}
}

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/settings"
)

func TestConsoleSaysHowToMakeAToken(t *testing.T) {
	config := filepath.Join(t.TempDir(), "mailrun.toml")
	const text = `address = "robot@example.com"
admins = ["ops@example.com"]
senders = {allow = ["*@example.com"], verify = "none"}
process = [{name = "pay", function = "pay"}]`
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, token := range []string{"", "hunter2", "hunter2           "} {
		t.Setenv(settings.ConsoleToken, token)
		a := &app{ctx: t.Context(), config: config}
		for _, err := range []error{new(consoleCmd).Run(a), (&runCmd{Console: true}).Run(a)} {
			if _, wrong := errors.AsType[usageError](err); !wrong || !strings.Contains(err.Error(), "openssl rand") || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%q: got %v", token, err)
			}
		}
	}
}

package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/settings"
)

func TestConsoleSaysHowToMakeAToken(t *testing.T) {
	for _, token := range []string{"", "hunter2", "hunter2           "} {
		t.Setenv(settings.ConsoleToken, token)
		a := &app{ctx: t.Context()}
		for _, err := range []error{new(consoleCmd).Run(a), (&runCmd{Console: true}).Run(a)} {
			if _, wrong := errors.AsType[usageError](err); !wrong || !strings.Contains(err.Error(), "openssl rand") || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%q: got %v", token, err)
			}
		}
	}
}

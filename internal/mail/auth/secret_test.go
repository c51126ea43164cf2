package auth_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

func TestSecretFileAsWindowsSavesIt(t *testing.T) {
	for name, saved := range map[string]string{
		"plain":      "p w\n",
		"Notepad":    "\xef\xbb\xbfp w\r\n",
		"PowerShell": "\xff\xfep\x00 \x00w\x00\r\x00\n\x00",
	} {
		path := filepath.Join(t.TempDir(), "secret")
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := (auth.Secret{File: path}).Read(); got != "p w" || err != nil {
			t.Errorf("%s: read %q, %v", name, got, err)
		}
	}
}

package mailpage

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/mailrun/mailrun/internal/console"
	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/settings"
)

const wayIn = `Console    http://%[1]s/mail
Token      %[2]s

For a mail client, without TLS:
  IMAP     %[3]s, as any address, with the password %[4]q
  SMTP     %[5]s, with no login
  Robot    %[6]s

For a shell:
  redis-cli -p %[7]d zrange '{mailrun}:waiting' 0 -1
  mailrun --config %[8]s status
`

// Serve tells out how to get in, and keeps the stages up, with the console and the page on listener, until ctx ends.
func Serve(ctx context.Context, out io.Writer, listener net.Listener, box *sandbox.Sandbox, options Options) error {
	token := rand.Text()
	servers := box.Servers
	fmt.Fprintf(out, wayIn, listener.Addr(), token, servers.IMAPAddr, servers.Password, servers.SMTPAddr,
		box.Settings.Robot.Address, sandbox.Port(servers.RedisAddr), box.Settings.Path)
	p := &page{Options: options, Sandbox: box}
	return box.Follow(ctx, func(ctx context.Context) error {
		return console.Serve(ctx, listener, console.Options{Settings: box.Settings, Token: token, Mail: p.handler})
	})
}

type person struct{ Address, Name string }

// mostPeople keeps the page small for a large office. Any other address can be typed.
const mostPeople = 200

func knownPeople(s *settings.Settings) (people []person) {
	if directory, err := s.People(); err == nil {
		for _, p := range directory.All()[:min(len(directory.All()), mostPeople)] {
			people = append(people, person{p.Address, p.Name})
		}
	}
	for _, address := range slices.Concat(s.Named(), s.AdminAddresses()) {
		if !slices.ContainsFunc(people, func(p person) bool { return p.Address == address }) {
			people = append(people, person{Address: address})
		}
	}
	return people
}

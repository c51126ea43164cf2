package worker_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/worker"
)

// A step is one function. The settings name it with `function = "greet"`.
func Example() {
	config, stop := officeWithMail("Subject: hello\r\n\r\nname: Aiko\r\n")
	defer stop()

	greet := func(_ context.Context, job worker.Job) (string, error) {
		name := job.Params["name"]
		if name == "" {
			return "", worker.Reject("Please add a line such as: name: Ken")
		}
		fmt.Println("greeting", name, "for", job.From)
		return "Your card is attached.", os.WriteFile(filepath.Join(job.Output, "card.txt"), []byte("Hello, "+name), 0o600)
	}
	err := worker.Run(context.Background(), worker.Options{Config: config, Steps: map[string]worker.Step{"greet": greet}})
	if err != nil {
		log.Print(err)
	}
	// Output: greeting Aiko for aiko@example.com
}

// officeWithMail stands in for your servers, your settings file and `mailrun dispatch`.
func officeWithMail(mail string) (config string, stop func()) {
	servers, err := embedded.Start()
	check(err)
	dir, err := os.MkdirTemp("", "example")
	check(err)
	config = filepath.Join(dir, "mailrun.toml")
	_, port, _ := strings.Cut(servers.IMAPAddr, ":")
	check(os.WriteFile(filepath.Join(dir, "password"), []byte(servers.Password), 0o600))
	check(os.WriteFile(config, fmt.Appendf(nil, `
address = "robot@example.com"
admins = ["ops@example.com"]
redis.url = "redis://%s"
imap = { host = "127.0.0.1", port = %s, tls = "none", username = "robot@example.com", password_file = "password" }
senders = { allow = ["*@example.com"], verify = "none" }

[[process]]
name = "hello"
subjects = ["hello"]
param = [{ name = "name" }]
function = "greet"
`, servers.RedisAddr, port), 0o600))
	check(servers.Deliver([]byte("From: aiko@example.com\r\n" + mail)))
	check(dispatcher.Run(context.Background(), dispatcher.Options{Config: config}))
	return config, func() {
		servers.Close()
		_ = os.RemoveAll(dir)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

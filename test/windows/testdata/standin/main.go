// Standin does what Windows robots do and a .bat file cannot.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

var accessViolation uint32 = 0xC0000005

func main() {
	switch os.Args[1] {
	case "keep":
		check(os.WriteFile(filepath.Join(os.Getenv("MAILRUN_OUTPUT"), os.Args[2]), []byte(os.Args[3]), 0o600))
	case "cp932":
		fmt.Print("\x94\xad\x92\x8d\r\n")
	case "crash":
		os.Exit(int(accessViolation))
	case "spawn":
		check(exec.Command("standin.exe", "connect", os.Args[2]).Start())
		time.Sleep(time.Hour)
	case "connect":
		conn, err := net.Dial("tcp", os.Args[2])
		check(err)
		_, _ = conn.Read(make([]byte, 1))
	case "session":
		session()
	}
}

func session() {
	fmt.Print("{\"ready\": true}\r\n")
	for jobs := json.NewDecoder(os.Stdin); jobs.More(); {
		var job struct {
			ID     string
			Params struct{ Code string }
		}
		check(jobs.Decode(&job))
		if job.Params.Code == "crash" {
			os.Exit(int(accessViolation))
		}
		fmt.Printf("{\"id\": %q, \"exit\": 0, \"text\": \"did %s\"}\r\n", job.ID, job.Params.Code)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

package testbed

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// What an [S3Server] has. Its secret key is [Password].
const (
	Bucket    = "mailrun"
	AccessKey = "robot"
)

// S3Server is a test's own SeaweedFS. It takes some seconds to start, so subtests share it.
type S3Server struct {
	// Endpoint checks signatures.
	Endpoint string
}

// S3 starts the server with one bucket, or skips the test.
func S3(t testing.TB) *S3Server {
	t.Helper()
	program := NeedReal(t, "weed")
	var gateway, filer string
	startDaemon(t, "Start Seaweed S3 API Server", func(dir string) []string {
		users := fmt.Sprintf(`{"identities": [{"name": "robot", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`, AccessKey, Password)
		must(t, os.WriteFile(filepath.Join(dir, "users.json"), []byte(users), 0o600))
		gateway = freeAddr(t)
		filer = freeAddr(t)
		argv := []string{
			program, "server", "-dir", dir, "-ip", "127.0.0.1", "-ip.bind", "127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64",
			"-volume.max=40", "-volume.minFreeSpace=10MiB", "-s3", "-s3.config", "users.json", "-s3.port.iceberg=0",
			"-filer.localSocket", filepath.Join(dir, "filer.sock"), "-s3.localSocket", filepath.Join(dir, "s3.sock"),
			fmt.Sprint("-s3.port=", portOf(gateway)), fmt.Sprint("-filer.port=", portOf(filer)),
		}
		for _, port := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port.grpc", "s3.port.grpc"} {
			argv = append(argv, fmt.Sprint("-", port, "=", portOf(freeAddr(t))))
		}
		return argv
	})
	// A bucket is a folder of the filer's. Storing a file in it also waits for the volume server.
	Await(t, "SeaweedFS to store a file", func() bool {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, "http://"+filer+"/buckets/"+Bucket+"/ready", strings.NewReader(strings.Repeat("x", 4096)))
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
		return response.StatusCode == http.StatusCreated
	})
	server := &S3Server{Endpoint: "http://" + gateway}
	server.warmUp(t)
	return server
}

// warmUp stores a file through the gateway, which may take 15 s over its first: longer than mailrun waits.
func (s *S3Server) warmUp(t testing.TB) {
	keys := aws.Credentials{AccessKeyID: AccessKey, SecretAccessKey: Password}
	client := s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: &s.Endpoint, UsePathStyle: true,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return keys, nil }),
	})
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	_, err := client.PutObject(ctx, &s3.PutObjectInput{Bucket: new(Bucket), Key: new("warm"), Body: strings.NewReader("x")})
	must(t, err)
}

package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// answerWithin is how long a server may stay silent after it has a whole request.
const answerWithin = 15 * time.Second

// A bucket is a store on S3, or on a server that speaks its protocol.
type bucket struct {
	name, prefix string
	client       func() *s3.Client
}

func newBucket(options settings.RecordsS3) *bucket {
	return &bucket{name: options.Bucket, prefix: options.Prefix, client: sync.OnceValue(func() *s3.Client { return connect(options) })}
}

func connect(options settings.RecordsS3) *s3.Client {
	client := s3.Options{
		Region:           cmp.Or(options.Region, os.Getenv("AWS_REGION"), "us-east-1"),
		Credentials:      aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return credentials(options) }),
		RetryMaxAttempts: 1, // the next round of recording tries again
		HTTPClient: awshttp.NewBuildableClient().WithTransportOptions(func(transport *http.Transport) {
			transport.ResponseHeaderTimeout = answerWithin
		}),
		// Every file is read back and checked by its SHA-256, and many servers lack Amazon's newer checksums.
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
	}
	if endpoint := cmp.Or(options.Endpoint, os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")); endpoint != "" {
		client.BaseEndpoint = &endpoint
		client.UsePathStyle = true
	}
	return s3.New(client)
}

func credentials(options settings.RecordsS3) (keys aws.Credentials, err error) {
	keys.AccessKeyID = cmp.Or(options.AccessKey, os.Getenv("AWS_ACCESS_KEY_ID"))
	if options.SecretKeyEnv != "" || options.SecretKeyFile != "" {
		keys.SecretAccessKey, err = auth.Secret{Env: options.SecretKeyEnv, File: options.SecretKeyFile}.Read()
	} else {
		keys.SecretAccessKey = os.Getenv("AWS_SECRET_ACCESS_KEY")
		keys.SessionToken = os.Getenv("AWS_SESSION_TOKEN")
	}
	if err == nil && !keys.HasKeys() {
		err = errors.New("give records.s3.access_key with secret_key_env or secret_key_file, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	return keys, err
}

func (b *bucket) key(name string) *string { return aws.String(path.Join(b.prefix, name)) }

func (b *bucket) get(ctx context.Context, name string) (io.ReadCloser, error) {
	object, err := b.client().GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: b.key(name)})
	if _, absent := errors.AsType[*types.NoSuchKey](err); absent {
		return nil, queue.ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return object.Body, nil
}

// put goes through a temporary file, because a request is signed over its whole body before any of it is sent.
func (b *bucket) put(ctx context.Context, name string, write func(io.Writer) error) error {
	body, err := os.CreateTemp("", "mailrun-record-")
	if err != nil {
		return err
	}
	if os.Remove(body.Name()) != nil { // Windows cannot remove it while it is open
		defer os.Remove(body.Name())
	}
	defer body.Close()
	if err := write(body); err != nil {
		return err
	}
	if _, err := body.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = b.client().PutObject(ctx, &s3.PutObjectInput{Bucket: &b.name, Key: b.key(name), Body: body})
	return err
}

func (b *bucket) remove(ctx context.Context, name string) error {
	_, err := b.client().DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: b.key(name)})
	return err
}

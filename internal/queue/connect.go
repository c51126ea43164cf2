package queue

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// ErrURL is wrapped by errors in [Options.URL]. They never quote the URL, which may hold a password.
var ErrURL = errors.New("redis.url")

// connect makes a client for a single server, Sentinel or Cluster, and names the server for errors.
func connect(options Options) (redis.UniversalClient, string, error) {
	address, err := url.Parse(cmp.Or(options.URL, "redis://127.0.0.1:6379/0"))
	if err != nil {
		return nil, "", fmt.Errorf("%w is not a URL: write redis://HOST:6379/0, and percent-encode any password", ErrURL)
	}
	scheme, kind, _ := strings.Cut(strings.Replace(address.Scheme, "-", "+", 1), "+")
	address.Scheme = scheme
	var client redis.UniversalClient
	switch query := address.Query(); {
	case kind == "sentinel" || query.Has("master_name"):
		client, err = sentinel(address, options)
	case kind == "cluster" || query.Has("addr"):
		client, err = cluster(address, options)
	case kind == "":
		client, err = single(address, options)
	default:
		err = errors.New("the scheme may end in +sentinel or +cluster only")
	}
	if err != nil {
		return nil, "", fmt.Errorf("%w: %w", ErrURL, err)
	}
	return client, "Redis server " + cmp.Or(address.Host, address.Path), nil
}

// trust takes a nil config for a connection without TLS.
func trust(config *tls.Config, roots *x509.CertPool) {
	if config != nil {
		config.RootCAs = roots
	}
}

// quiet skips a handshake that costs a DNS lookup and is of no use here.
func quiet() *maintnotifications.Config {
	return &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
}

func single(address *url.URL, options Options) (redis.UniversalClient, error) {
	o, err := redis.ParseURL(address.String())
	if err != nil {
		return nil, err
	}
	o.Password = cmp.Or(options.Password, o.Password)
	trust(o.TLSConfig, options.Roots)
	o.Protocol = 2
	o.DisableIdentity = true
	o.MaintNotificationsConfig = quiet()
	o.ContextTimeoutEnabled = true
	o.DialerRetries = 1 // each command is tried again anyway
	return redis.NewClient(o), nil
}

func sentinel(address *url.URL, options Options) (redis.UniversalClient, error) {
	if address.Port() == "" {
		address.Host += ":26379"
	}
	o, err := redis.ParseFailoverURL(address.String())
	if err != nil {
		return nil, err
	}
	if o.MasterName == "" {
		return nil, errors.New("add ?master_name=NAME for Sentinel")
	}
	o.Password = cmp.Or(options.Password, o.Password)
	trust(o.TLSConfig, options.Roots)
	o.Protocol = 2
	o.DisableIdentity = true
	o.ContextTimeoutEnabled = true
	o.DialerRetries = 1
	return redis.NewFailoverClient(o), nil
}

func cluster(address *url.URL, options Options) (redis.UniversalClient, error) {
	o, err := redis.ParseClusterURL(address.String())
	if err != nil {
		return nil, err
	}
	o.Password = cmp.Or(options.Password, o.Password)
	trust(o.TLSConfig, options.Roots)
	o.Protocol = 2
	o.DisableIdentity = true
	o.MaintNotificationsConfig = quiet()
	o.ContextTimeoutEnabled = true
	o.DialerRetries = 1
	return redis.NewClusterClient(o), nil
}

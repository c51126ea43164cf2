package auth

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"os"
)

func (a *Account) tlsConfig() (*tls.Config, error) {
	roots, err := Trusted(a.CAFile)
	return &tls.Config{ServerName: a.Host, RootCAs: roots, MinVersion: tls.VersionTLS12}, err
}

// Trusted returns the system's authorities and those of ca_file; nil stands for the system's alone.
func Trusted(caFile string) (*x509.CertPool, error) {
	if caFile == "" {
		return nil, nil
	}
	certificates, err := os.ReadFile(caFile)
	if err != nil {
		return nil, wrongSettings("cannot read ca_file: %w; name a PEM file that this user may read", err)
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	if !pool.AppendCertsFromPEM(certificates) {
		return nil, wrongSettings("ca_file %s holds no certificate; it must be PEM, starting with -----BEGIN CERTIFICATE-----", caFile)
	}
	return pool, nil
}

// withTLSFix adds the fix to the usual mistakes in setting up TLS.
func withTLSFix(err error) error {
	switch {
	case err == nil:
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return Advise("%w; if a private CA signed it, name that CA's certificate in ca_file", err)
	case errors.As(err, new(x509.HostnameError)):
		return Advise("%w; set host to a name on the certificate", err)
	case errors.As(err, new(tls.RecordHeaderError)):
		return Advise(`%w; this port does not start with TLS, so try tls = "starttls"`, err)
	}
	return err
}

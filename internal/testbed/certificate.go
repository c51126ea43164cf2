package testbed

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"net"
	"testing"
	"time"
)

// privateCA makes an authority, and with it a certificate for 127.0.0.1 only.
func privateCA(t testing.TB) (server *tls.Config, caFile string) {
	t.Helper()
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "testbed CA"},
		IsCA:    true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: "testbed"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	caKey := newKey(t)
	leafKey := newKey(t)
	sign := func(c *x509.Certificate, key *ecdsa.PrivateKey) []byte {
		c.NotBefore = time.Now().Add(-time.Hour)
		c.NotAfter = time.Now().Add(24 * time.Hour)
		der, err := x509.CreateCertificate(rand.Reader, c, ca, key.Public(), caKey)
		must(t, err)
		return der
	}
	caFile = writeFile(t, "ca.pem", toPEM("CERTIFICATE", sign(ca, caKey)))
	certificate := tls.Certificate{Certificate: [][]byte{sign(leaf, leafKey)}, PrivateKey: leafKey}
	return &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}, caFile
}

// BehindTLS serves a plain server over TLS as well, under a private CA.
func BehindTLS(t testing.TB, plain string) (addr, caFile string) {
	t.Helper()
	config, caFile := privateCA(t)
	listener := tls.NewListener(listen(t), config)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", plain); err == nil {
				go relay(server, client)
				go relay(client, server)
			}
		}
	}()
	return listener.Addr().String(), caFile
}

func newKey(t testing.TB) *ecdsa.PrivateKey {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	return key
}

func keyPEM(t testing.TB, key any) []byte {
	t.Helper()
	der, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	return toPEM("PRIVATE KEY", der)
}

func toPEM(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}

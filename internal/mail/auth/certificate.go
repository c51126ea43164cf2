package auth

import (
	"cmp"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// Certificate reads certificate_file and its private key. It refuses one that Microsoft would.
func (o *OAuth) Certificate() (tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(o.CertificateFile, cmp.Or(o.KeyFile, o.CertificateFile))
	if err != nil {
		return pair, wrongSettings("cannot use certificate_file %s: %w; it must be PEM, with its unencrypted private key in the same file or in key_file", o.CertificateFile, err)
	}
	if _, isRSA := pair.PrivateKey.(*rsa.PrivateKey); !isRSA {
		return pair, wrongSettings("certificate_file %s has no RSA key; make one that has, since Microsoft takes no other", o.CertificateFile)
	}
	if end := pair.Leaf.NotAfter; time.Now().After(end) {
		return pair, wrongSettings("certificate_file %s expired on %s; make a new one, and upload it to the application", o.CertificateFile, end.Format(time.DateOnly))
	}
	return pair, nil
}

// assertion proves to a token endpoint that this client holds the certificate's key (RFC 7523 2.2), in the form
// that Microsoft's identity platform asks for.
func (o *OAuth) assertion(tokenURL string) (string, error) {
	pair, err := o.Certificate()
	if err != nil {
		return "", err
	}
	thumbprint := sha256.Sum256(pair.Leaf.Raw)
	header := new(jose.SignerOptions).WithType("JWT").WithHeader("x5t#S256", base64.RawURLEncoding.EncodeToString(thumbprint[:]))
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.PS256, Key: pair.PrivateKey}, header)
	if err != nil {
		return "", err
	}
	now := time.Now()
	return jwt.Signed(signer).Claims(jwt.Claims{
		Audience: jwt.Audience{tokenURL}, Issuer: o.ClientID, Subject: o.ClientID, ID: rand.Text(),
		IssuedAt: jwt.NewNumericDate(now), NotBefore: jwt.NewNumericDate(now), Expiry: jwt.NewNumericDate(now.Add(10 * time.Minute)),
	}).Serialize()
}

package network

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
)

// distrust says, in OpenSSL's terms, why a peer's chain cannot be trusted. The code is empty if it can.
func distrust(chain []*x509.Certificate, trusted *x509.CertPool, peerIsClient bool) (code, reason string) {
	if len(chain) == 0 {
		return "UNABLE_TO_GET_ISSUER_CERT", "unable to get issuer certificate"
	}
	options := x509.VerifyOptions{Roots: trusted, Intermediates: x509.NewCertPool()}
	for _, link := range chain[1:] {
		options.Intermediates.AddCert(link)
	}
	if peerIsClient {
		options.KeyUsages = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
	}
	_, err := chain[0].Verify(options)
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	last := chain[len(chain)-1]
	selfSigned := bytes.Equal(last.RawIssuer, last.RawSubject)
	switch {
	case err == nil:
		return "", ""
	case isInvalid && invalid.Reason == x509.Expired && time.Now().Before(invalid.Cert.NotBefore):
		return "CERT_NOT_YET_VALID", "certificate is not yet valid"
	case isInvalid && invalid.Reason == x509.Expired:
		return "CERT_HAS_EXPIRED", "certificate has expired"
	case isInvalid:
		return "CERT_REJECTED", err.Error()
	case selfSigned && len(chain) == 1:
		return "DEPTH_ZERO_SELF_SIGNED_CERT", "self-signed certificate"
	case selfSigned:
		return "SELF_SIGNED_CERT_IN_CHAIN", "self-signed certificate in certificate chain"
	case len(chain) == 1:
		return "UNABLE_TO_VERIFY_LEAF_SIGNATURE", "unable to verify the first certificate"
	}
	return "UNABLE_TO_GET_ISSUER_CERT_LOCALLY", "unable to get local issuer certificate"
}

// covers reports whether a certificate is for host. As in Node, its common name counts if it lists no others.
func covers(der []byte, host string) bool {
	certificate, err := x509.ParseCertificate(slices.Clone(der))
	if err != nil {
		return false
	} else if len(certificate.DNSNames) == 0 && net.ParseIP(host) == nil {
		certificate.DNSNames = []string{certificate.Subject.CommonName}
	}
	return certificate.VerifyHostname(host) == nil
}

func describeCertificate(c *x509.Certificate) any {
	const layout = "Jan _2 15:04:05 2006 GMT"
	fields := osio.Fields{"subject", describeName(c.Subject), "issuer", describeName(c.Issuer)}
	var names []string
	for _, name := range c.DNSNames {
		names = append(names, "DNS:"+name)
	}
	for _, address := range c.IPAddresses {
		names = append(names, "IP Address:"+address.String())
	}
	if names != nil {
		fields = append(fields, "subjectaltname", strings.Join(names, ", "))
	}
	colons := func(sum any) string { return strings.ReplaceAll(fmt.Sprintf("% X", sum), " ", ":") }
	return append(fields, "ca", c.IsCA, "valid_from", c.NotBefore.UTC().Format(layout), "valid_to",
		c.NotAfter.UTC().Format(layout),
		"fingerprint", colons(sha1.Sum(c.Raw)), "fingerprint256", colons(sha256.Sum256(c.Raw)),
		"serialNumber", fmt.Sprintf("%X", c.SerialNumber.Bytes()), "raw", slices.Clone(c.Raw))
}

func describeName(name pkix.Name) (fields osio.Fields) {
	labels := map[string]string{
		"2.5.4.3": "CN", "2.5.4.6": "C", "2.5.4.7": "L", "2.5.4.8": "ST", "2.5.4.10": "O", "2.5.4.11": "OU",
	}
	for _, attribute := range name.Names {
		if label := labels[attribute.Type.String()]; label != "" {
			fields = append(fields, label, fmt.Sprint(attribute.Value))
		}
	}
	return fields
}

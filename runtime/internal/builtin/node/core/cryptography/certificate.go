package cryptography

import (
	"bytes"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

// parseCertificate reads the first certificate of PEM, or DER.
func (m module) parseCertificate(data []byte) map[string]any {
	der := bytes.Clone(data)
	for block, rest := pem.Decode(bytes.TrimPrefix(der, []byte("\ufeff"))); block != nil; block, rest = pem.Decode(
		rest) {
		if block.Type == "CERTIFICATE" {
			der = block.Bytes
			break
		}
	}
	c, err := x509.ParseCertificate(der)
	if err != nil {
		m.Check(api.Errorf("ERR_OSSL_PEM_NO_START_LINE", "no valid certificate was found: %v", err))
	}
	var alternatives []string
	for _, name := range c.DNSNames {
		alternatives = append(alternatives, "DNS:"+plainOrQuoted(name))
	}
	for _, address := range c.IPAddresses {
		alternatives = append(alternatives, "IP Address:"+address.String())
	}
	return map[string]any{
		"raw": m.bytes(bytes.Clone(c.Raw), nil), "key": &key{c.PublicKey}, "ca": c.IsCA,
		"subject": distinguished(c.Subject), "issuer": distinguished(c.Issuer),
		"alternatives": strings.Join(alternatives, ", "),
		"serial":       fmt.Sprintf("%X", c.SerialNumber.Bytes()), "from": c.NotBefore.UnixMilli(),
		"to": c.NotAfter.UnixMilli(),
		"isSignedBy": func(k *key) bool {
			signer := x509.Certificate{PublicKey: k.public()}
			return signer.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil
		},
	}
}

// plainOrQuoted keeps a name from passing for several.
func plainOrQuoted(name string) string {
	if strings.ContainsAny(name, ",\"\n") {
		return fmt.Sprintf("%q", name)
	}
	return name
}

// distinguished writes one attribute a line, in the certificate's order.
func distinguished(name pkix.Name) string {
	lines := make([]string, len(name.Names))
	for i, attribute := range name.Names {
		lines[i] = strings.ReplaceAll(pkix.RDNSequence{{attribute}}.String(), "\n", `\0A`)
	}
	return strings.Join(lines, "\n")
}

package network_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"math/big"
	"net"
	"runtime"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/parity"
)

func TestModulesMatchNode(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the recordings hold Linux's error numbers and events")
	}
	t.Setenv("PARITY_CERTIFICATES", certificates(t))
	t.Setenv("PARITY_DNS", serveDNS(t))
	parity.Run(t)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// certificates makes what testdata/tls.mjs uses, as JSON.
func certificates(t *testing.T) string {
	t.Helper()
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	year := func(year int) time.Time { return time.Date(year, 1, 2, 3, 4, 5, 0, time.UTC) }
	authority := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "Test authority"}, NotBefore: year(2000),
		NotAfter: year(2200),
		IsCA:     true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := func(until int) *x509.Certificate {
		return &x509.Certificate{
			SerialNumber: big.NewInt(0xabc),
			Subject:      pkix.Name{CommonName: "secure.invalid", Organization: []string{"Test"}},
			NotBefore:    year(2000), NotAfter: year(until), DNSNames: []string{"secure.invalid"},
			IPAddresses: []net.IP{{127, 0, 0, 1}},
		}
	}
	issue := func(subject, issuer *x509.Certificate) map[string]string {
		encode := func(kind string, der []byte) string {
			return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
		}
		return map[string]string{
			"cert": encode("CERTIFICATE",
				must(x509.CreateCertificate(rand.Reader, subject, issuer, key.Public(), key))),
			"key": encode("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key))),
		}
	}
	return string(must(json.Marshal(map[string]any{
		"authority": issue(authority, authority), "good": issue(leaf(2100), authority),
		"expired": issue(leaf(2001), authority), "selfSigned": issue(leaf(2100), leaf(2100)),
	})))
}

// serveDNS answers for known.test alone, and returns its address.
func serveDNS(t *testing.T) string {
	t.Helper()
	conn := must(net.ListenPacket("udp4", "127.0.0.1:0"))
	t.Cleanup(func() { conn.Close() })
	target := dnsmessage.MustNewName("target.test.")
	records := map[dnsmessage.Type]dnsmessage.ResourceBody{
		dnsmessage.TypeA:    &dnsmessage.AResource{A: [4]byte{192, 0, 2, 1}},
		dnsmessage.TypeAAAA: &dnsmessage.AAAAResource{AAAA: [16]byte{0x20, 0x01, 0x0d, 0xb8, 15: 1}},
		dnsmessage.TypeMX:   &dnsmessage.MXResource{Pref: 10, MX: target},
		dnsmessage.TypeNS:   &dnsmessage.NSResource{NS: target},
		dnsmessage.TypeSRV:  &dnsmessage.SRVResource{Priority: 1, Weight: 2, Port: 3, Target: target},
		dnsmessage.TypeTXT:  &dnsmessage.TXTResource{TXT: []string{"some text"}},
	}
	go func() {
		packet := make([]byte, 1500)
		for {
			n, from, err := conn.ReadFrom(packet)
			var m dnsmessage.Message
			if err != nil || m.Unpack(packet[:n]) != nil {
				return
			}
			question := m.Questions[0]
			m.Response, m.Authoritative, m.Additionals, m.RCode = true, true, nil, dnsmessage.RCodeNameError
			if question.Name.String() == "known.test." {
				header := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
				m.RCode = dnsmessage.RCodeSuccess
				m.Answers = []dnsmessage.Resource{{Header: header, Body: records[question.Type]}}
			}
			_, _ = conn.WriteTo(must(m.Pack()), from)
		}
	}()
	return conn.LocalAddr().String()
}

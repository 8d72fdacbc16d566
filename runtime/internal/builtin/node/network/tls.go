package network

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// credentials are opaque to JavaScript.
type credentials struct {
	own []tls.Certificate
	// trusted is nil for the system's authorities.
	trusted *x509.CertPool
}

// handshake is the Handshake of js/native.d.ts.
type handshake struct {
	IsServer, RequestCert  bool
	ServerName             string
	Protocols              []string
	MinVersion, MaxVersion uint16
}

// tlsModule is "native:tls".
func tlsModule(e engine.Host) any {
	return map[string]any{
		"credentials": func(certificate, key, authorities string, addToSystem bool) *credentials {
			made, err := newCredentials(certificate, key, authorities, addToSystem)
			e.Check(err)
			return made
		},
		"secure": func(c *credentials, h handshake, callback goja.Value) goja.Value {
			return secure(e, c, h, callback)
		},
		"covers": covers,
	}
}

func newCredentials(certificate, key, authorities string, addToSystem bool) (*credentials, error) {
	c := &credentials{}
	if certificate != "" && key != "" {
		pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
		if err != nil {
			return nil, api.Errorf("ERR_OSSL_PEM_NO_START_LINE", "%v", err)
		}
		c.own = []tls.Certificate{pair}
	}
	if authorities != "" {
		c.trusted = x509.NewCertPool()
		if addToSystem {
			if pool, err := x509.SystemCertPool(); err == nil {
				c.trusted = pool
			}
		}
		c.trusted.AppendCertsFromPEM([]byte(authorities))
	}
	return c, nil
}

// halves is one end of a connection in memory whose directions close separately.
type halves struct {
	net.Conn
	in net.Conn
}

func (h halves) Read(into []byte) (int, error) { return h.in.Read(into) }
func (h halves) CloseWrite() error             { return h.Conn.Close() }
func (h halves) Close() error                  { return errors.Join(h.Conn.Close(), h.in.Close()) }

// cipherSide drops what arrives once the session has closed, while its last records may still be leaving.
type cipherSide struct{ halves }

func (c cipherSide) Write(data []byte) (int, error) {
	_, _ = c.halves.Write(data)
	return len(data), nil
}

// clearSide never waits to close.
type clearSide struct {
	*tls.Conn
	transport halves
}

func (c clearSide) CloseWrite() error {
	return errors.Join(c.Conn.CloseWrite(), c.transport.CloseWrite())
}
func (c clearSide) Close() error { return c.transport.Close() }

// secure starts a session in memory. JavaScript carries its records, so it runs over any stream.
func secure(e engine.Host, c *credentials, h handshake, callback goja.Value) goja.Value {
	config := &tls.Config{
		Certificates: c.own, ServerName: h.ServerName, NextProtos: h.Protocols, MinVersion: h.MinVersion,
		MaxVersion:             h.MaxVersion,
		SessionTicketsDisabled: true,
		// describeSession verifies the peer, and js/tls/socket.ts acts on the verdict before any data flows.
		InsecureSkipVerify: true,
	}
	if h.RequestCert {
		config.ClientAuth = tls.RequestClientCert
	}
	sent, outgoing := net.Pipe()
	incoming, received := net.Pipe()
	plain, cipher := clearSide{transport: halves{sent, received}}, cipherSide{halves{incoming, outgoing}}
	if h.IsServer {
		plain.Conn = tls.Server(plain.transport, config)
	} else {
		plain.Conn = tls.Client(plain.transport, config)
	}
	resume, resources := e.Resumer(), osio.ResourcesOf(e)
	resources.Add(plain)
	resources.Add(cipher)
	e.Go(func(context.Context) {
		if err := plain.Handshake(); err != nil {
			resume(func() { e.Call(callback, e.NewError(handshakeError(err))) })
			return
		}
		session := describeSession(plain.ConnectionState(), c.trusted, h.IsServer)
		resume(func() { e.Call(callback, goja.Null(), osio.ToJS(e, session)) })
	})
	return osio.ToJS(e, osio.Fields{"clear", osio.NewHandle(e, plain), "cipher", osio.NewHandle(e, cipher)})
}

func handshakeError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return api.Errorf("ECONNRESET", "the socket closed before a secure TLS connection was established")
	} else if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return api.Errorf("ERR_SSL_WRONG_VERSION_NUMBER", "%v", err)
	}
	return api.Errorf("EPROTO", "%v", err)
}

func describeSession(state tls.ConnectionState, trusted *x509.CertPool, isServer bool) osio.Fields {
	code, reason := distrust(state.PeerCertificates, trusted, isServer)
	return osio.Fields{
		"version", strings.TrimSuffix(strings.Replace(tls.VersionName(state.Version), " ", "v", 1), ".0"),
		"cipher", tls.CipherSuiteName(state.CipherSuite), "protocol", state.NegotiatedProtocol, "serverName",
		state.ServerName,
		"certificates", each(state.PeerCertificates, describeCertificate), "distrust", code, "reason", reason,
	}
}

package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/system"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// Node's limits.
const (
	connectTimeout = 10 * time.Second
	headersTimeout = 5 * time.Minute
	idleTimeout    = 4 * time.Second
)

// network is what process.env says about reaching servers.
type network struct {
	proxy        httpproxy.Config
	extraRoots   string
	trustsAnyone bool
}

// pool keeps an engine's connections, for as long as its settings stay the same.
type pool struct {
	settings  network
	transport *http.Transport
}

// Close lets [osio.Resources] end the connections with the engine.
func (p *pool) Close() error {
	p.transport.CloseIdleConnections()
	return nil
}

// transportOf gives the transport for the engine's present environment. Loop only.
func transportOf(e engine.Host) *http.Transport {
	either := func(name string) string {
		return cmp.Or(system.Getenv(e, name), system.Getenv(e, strings.ToUpper(name)))
	}
	settings := network{
		proxy: httpproxy.Config{
			HTTPProxy: either("http_proxy"), HTTPSProxy: either("https_proxy"), NoProxy: either("no_proxy"),
		},
		extraRoots:   system.Getenv(e, "NODE_EXTRA_CA_CERTS"),
		trustsAnyone: system.Getenv(e, "NODE_TLS_REJECT_UNAUTHORIZED") == "0",
	}
	held := engine.Local(e, func(engine.Host) *current { return &current{} })
	if held.pool == nil || held.settings != settings {
		if held.pool != nil {
			_ = osio.ResourcesOf(e).Close(held.pool) // it never fails
		}
		held.pool = &pool{settings, settings.transport()}
		osio.ResourcesOf(e).Add(held.pool)
	}
	return held.transport
}

// current is the pool in use, if there is one yet.
type current struct{ *pool }

func (n network) transport() *http.Transport {
	proxy := n.proxy.ProxyFunc()
	trust := &tls.Config{InsecureSkipVerify: n.trustsAnyone}
	if pem, err := os.ReadFile(n.extraRoots); err == nil { // Node, too, goes on without a file that it cannot read
		if trust.RootCAs, err = x509.SystemCertPool(); err == nil {
			trust.RootCAs.AppendCertsFromPEM(pem)
		}
	}
	return &http.Transport{
		Proxy:           func(request *http.Request) (*url.URL, error) { return proxy(request.URL) },
		DialContext:     (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSClientConfig: trust, TLSHandshakeTimeout: connectTimeout, ResponseHeaderTimeout: headersTimeout,
		IdleConnTimeout:    idleTimeout,
		DisableCompression: true,
	}
}

// coded gives a network failure the code by which programs tell it in Node.
func coded(err error) error {
	var code api.Code
	dns, isDNS := errors.AsType[*net.DNSError](err)
	timeout, isNet := errors.AsType[net.Error](err)
	_, unknownSigner := errors.AsType[x509.UnknownAuthorityError](err)
	_, wrongHost := errors.AsType[x509.HostnameError](err)
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case isDNS && dns.IsNotFound:
		code = "ENOTFOUND"
	case isDNS:
		code = "EAI_AGAIN"
	case isNet && timeout.Timeout():
		code = "ETIMEDOUT"
	case unknownSigner:
		code = "UNABLE_TO_VERIFY_LEAF_SIGNATURE"
	case wrongHost:
		code = "ERR_TLS_CERT_ALTNAME_INVALID"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		code = "UND_ERR_SOCKET"
	default:
		code = api.Code(osio.Describe(err).Code)
	}
	return api.Errorf(code, "%s: %v", code, err)
}

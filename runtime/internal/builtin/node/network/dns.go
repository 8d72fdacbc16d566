package network

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/runtime/internal/builtin/node/osio"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// dnsModule is "native:dns".
func dnsModule(e engine.Host) any {
	ask := func(
		question func(context.Context) (any, error), describe func(error) goja.Value, callback goja.Value,
	) (cancel func()) {
		ctx, cancel := context.WithCancel(e.Context())
		resume := e.Resumer()
		e.Go(func(context.Context) {
			defer cancel()
			answer, err := question(ctx)
			resume(func() {
				if err != nil {
					e.Call(callback, describe(err))
				} else {
					e.Call(callback, goja.Null(), osio.ToJS(e, answer))
				}
			})
		})
		return cancel
	}
	return map[string]any{
		"lookup": func(host string, family int, callback goja.Value) {
			ask(func(ctx context.Context) (any, error) { return addressesOf(ctx, net.DefaultResolver, host, family) },
				func(err error) goja.Value { return lookupError(e, host, err) }, callback)
		},
		"query": func(kind, name string, servers []string, callback goja.Value) func() {
			return ask(func(ctx context.Context) (any, error) { return query(ctx, resolverFor(servers), kind, name) },
				func(err error) goja.Value { return queryError(e, kind, name, err) }, callback)
		},
	}
}

// resolverFor asks the servers in turn, or the system's if there are none.
func resolverFor(servers []string) *net.Resolver {
	if len(servers) == 0 {
		return net.DefaultResolver
	}
	var attempts atomic.Int64
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, servers[int(attempts.Add(1)-1)%len(servers)])
	}}
}

func each[T any](records []T, convert func(T) any) []any {
	converted := make([]any, len(records))
	for i, record := range records {
		converted[i] = convert(record)
	}
	return converted
}

func addressesOf(ctx context.Context, r *net.Resolver, host string, family int) (any, error) {
	found, err := r.LookupIP(ctx, withFamily("ip", family), host)
	return each(found, func(ip net.IP) any { return ip.String() }), err
}

func query(ctx context.Context, r *net.Resolver, kind, name string) (any, error) {
	bare := func(name string) any { return strings.TrimSuffix(name, ".") }
	rooted := strings.TrimSuffix(name, ".") + "." // so that no search domain is tried
	switch kind {
	case "A":
		return addressesOf(ctx, r, rooted, 4)
	case "Aaaa":
		return addressesOf(ctx, r, rooted, 6)
	case "Cname":
		target, err := r.LookupCNAME(ctx, rooted)
		if err == nil && strings.EqualFold(target, rooted) {
			err = &net.AddrError{}
		}
		return []any{bare(target)}, err
	case "Mx":
		found, err := r.LookupMX(ctx, rooted)
		return each(found, func(m *net.MX) any {
			return osio.Fields{"exchange", bare(m.Host), "priority", m.Pref, "type", "MX"}
		}), err
	case "Ns":
		found, err := r.LookupNS(ctx, rooted)
		return each(found, func(n *net.NS) any { return bare(n.Host) }), err
	case "Srv":
		_, found, err := r.LookupSRV(ctx, "", "", rooted)
		return each(found, func(s *net.SRV) any {
			return osio.Fields{
				"name", bare(s.Target), "port", s.Port, "priority", s.Priority, "weight", s.Weight, "type", "SRV",
			}
		}), err
	case "Txt":
		found, err := r.LookupTXT(ctx, rooted)
		return each(found, func(text string) any { return []string{text} }), err
	}
	found, err := r.LookupAddr(ctx, name)
	return each(found, bare), err
}

func lookupError(e engine.Host, host string, err error) goja.Value {
	errno := osio.Errno{Code: "ENOTFOUND", Number: -3008}
	if failed, ok := errors.AsType[*net.DNSError](err); ok && !failed.IsNotFound {
		errno = osio.Errno{Code: "EAI_AGAIN", Number: -3001}
	}
	return errno.NewError(e, "getaddrinfo", fmt.Sprintf("getaddrinfo %s %s", errno.Code, host), "hostname", host)
}

func queryError(e engine.Host, kind, name string, err error) goja.Value {
	code, call := "ESERVFAIL", "query"+kind
	if kind == "Reverse" {
		call = "getHostByAddr"
	}
	switch failed, ok := errors.AsType[*net.DNSError](err); {
	case errors.Is(err, context.Canceled):
		code = "ECANCELLED"
	case !ok:
		code = "ENODATA"
	case failed.IsNotFound:
		code = "ENOTFOUND"
	case failed.IsTimeout:
		code = "ETIMEOUT"
	}
	return osio.Errno{Code: code}.NewError(e, call, fmt.Sprintf("%s %s %s", call, code, name), "errno",
		goja.Undefined(), "hostname", name)
}

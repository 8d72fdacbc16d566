package web_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/builtin"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	"github.com/pikit-dev/pikit/runtime/internal/js/loader"
)

// client gives a function that calls testdata/client.js, and the engine it runs in.
func client(t *testing.T) (func(address string, env ...any) string, *engine.VM) {
	e, err := engine.New(engine.Options{Libraries: builtin.Libraries()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	path, _ := filepath.Abs("testdata/client.js")
	get, err := loader.Import(e, e.NewScope(t.Context(), nil), path)
	if err != nil {
		t.Fatal(err)
	}
	return func(address string, env ...any) string {
		got, err := e.NewScope(t.Context(), nil).Run(func() (api.Value, error) {
			return get.Call(address, api.ObjectOf(env...))
		}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprint(got)
	}, e
}

func TestFetchFollowsTheProxyOfProcessEnv(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.RequestURI, " ", r.Header.Get("Proxy-Authorization"))
	}))
	defer proxy.Close()
	get, _ := client(t)
	address := "http://u:p@" + proxy.Listener.Addr().String()
	if got := get("http://site.invalid/x", "http_proxy", address, "no_proxy",
		"other.invalid"); got != "http://site.invalid/x Basic dTpw" {
		t.Errorf("through the proxy: %s", got)
	}
	if got := get(proxy.URL + "/x"); got != "/x " {
		t.Errorf("to this machine: %s", got)
	}
}

func TestFetchChecksCertificates(t *testing.T) {
	server := httptest.NewUnstartedServer(
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "trusted") }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	roots := filepath.Join(t.TempDir(), "roots.pem")
	err := os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
		0o600)
	if err != nil {
		t.Fatal(err)
	}
	get, _ := client(t)
	for _, c := range [][3]string{
		{"", "", "UNABLE_TO_VERIFY_LEAF_SIGNATURE"}, {roots, "", "trusted"}, {"", "0", "trusted"},
		{"", "1", "UNABLE_TO_VERIFY_LEAF_SIGNATURE"},
	} {
		if got := get(server.URL, "NODE_EXTRA_CA_CERTS", c[0], "NODE_TLS_REJECT_UNAUTHORIZED", c[1]); got != c[2] {
			t.Errorf("%q: got %s", c, got)
		}
	}
}

func TestAnUnreadBodyDoesNotHoldItsConnection(t *testing.T) {
	for name, release := range map[string]func(*engine.VM){
		"collected": func(*engine.VM) { runtime.GC() }, "closed": (*engine.VM).Close,
	} {
		t.Run(name, func(t *testing.T) {
			gone, leave := context.WithCancel(t.Context())
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.(http.Flusher).Flush()
				if r.URL.Path == "/unread" {
					<-r.Context().Done()
					leave()
				}
			}))
			t.Cleanup(server.Close)
			get, e := client(t)
			get(server.URL + "/unread")
			get(server.URL + "/other") // goja's stack holds on to what it last saw
			for deadline := time.Now().Add(time.Minute); gone.Err() == nil; time.Sleep(time.Millisecond) {
				release(e)
				if time.Now().After(deadline) {
					t.Fatal("the connection is still open")
				}
			}
		})
	}
}

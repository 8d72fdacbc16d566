package web_test

import (
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/coder/websocket"
)

func serve(t *testing.T) *httptest.Server {
	server := httptest.NewServer(routes())
	t.Cleanup(server.Close)
	return server
}

func routes() http.Handler {
	mux, next, gone := http.NewServeMux(), make(chan bool), make(chan bool, 8)
	status := func(r *http.Request) int {
		code, _ := strconv.Atoi(r.PathValue("status"))
		return code
	}
	mux.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Header.Del("Connection")
		_ = json.NewEncoder(w).
			Encode([]any{r.Method, r.RequestURI, fmt.Sprintf("%q", r.Header), r.TransferEncoding, string(body)})
	})
	mux.HandleFunc("/status/{status}", func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Set-Cookie"], w.Header()["X-Latin"] = []string{"a=1", "b=2"}, []string{"\xe9"}
		w.WriteHeader(status(r))
	})
	mux.HandleFunc("/redirect/{status}", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("to"), status(r))
	})
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/compressed/{encoding}", func(w http.ResponseWriter, r *http.Request) {
		raw, _ := flate.NewWriter(w, flate.BestSpeed)
		encoding := r.PathValue("encoding")
		packer := map[string]io.WriteCloser{
			"gzip": gzip.NewWriter(w), "deflate": zlib.NewWriter(w), "raw": raw, "br": brotli.NewWriter(w),
		}[encoding]
		w.Header().Set("Content-Encoding", strings.Replace(encoding, "raw", "deflate", 1))
		fmt.Fprint(packer, strings.Repeat("é", 500_000))
		packer.Close()
	})
	mux.HandleFunc("/events", func(w http.ResponseWriter, r *http.Request) {
		for n := 0; ; n++ {
			fmt.Fprintf(w, "data: %d\n\n", n)
			w.(http.Flusher).Flush()
			select {
			case <-next:
			case <-r.Context().Done():
				gone <- true
				return
			}
		}
	})
	mux.HandleFunc("/next", func(http.ResponseWriter, *http.Request) { next <- true })
	mux.HandleFunc("/gone", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-gone:
		case <-r.Context().Done():
		}
	})
	mux.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"echo"}})
		for err == nil {
			kind, data, failed := conn.Read(r.Context())
			if err = failed; string(data) == "leave" {
				err = conn.Close(4001, "asked to")
			} else if err == nil {
				err = conn.Write(r.Context(), kind, data)
			}
		}
	})
	mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	mux.HandleFunc("/cut", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "10")
		fmt.Fprint(w, "short")
	})
	return mux
}

package vault

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/values/secret"
)

func TestAnAbortedChangeKeepsItsPlaceInTheQueue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secrets.json")
	v, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	release := make(chan struct{})
	adding := func(letter string) Change {
		return func(_ context.Context, current *api.Object) (*api.Object, error) {
			if letter == "a" {
				<-release
			}
			return api.ObjectOf("type", "api_key", "key", current.Text("key")+letter), nil
		}
	}
	first, second, third := v.Modify("p", adding("a")), v.Modify("p", adding("b")), v.Modify("p", adding("c"))
	var running sync.WaitGroup
	running.Go(func() { _, _ = third(t.Context()) })
	running.Go(func() { _, _ = first(t.Context()) })
	aborted, abort := context.WithCancel(t.Context())
	abort()
	if _, err := second(aborted); !errors.Is(err, context.Canceled) {
		t.Errorf("the aborted change gave %v", err)
	}
	close(release)
	running.Wait()

	if v, err = Open(path); err != nil || v.Credential("p").Text("key") != "ac" {
		t.Fatalf("got %v, %v; want the key ac", v.Credential("p"), err)
	}
}

func TestTheFileIsMadePrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secrets.json")
	if err := os.WriteFile(path, []byte("\ufeff{\r\n\"version\": 1, \"secrets\": {\"old\": \"sesame\"}\r\n}"),
		0o644); err != nil {
		t.Fatal(err)
	}
	v, err := Open(path)
	if err == nil {
		err = v.SetSecret("new", "value")
	}
	if err != nil || v.Secret("old") != "sesame" || v.Text("sesame") != secret.Placeholder {
		t.Fatalf("the old secret is lost or not masked: %v", err)
	} else if info, err := os.Stat(path); runtime.GOOS != "windows" && (err != nil || info.Mode().Perm() != 0o600) {
		t.Errorf("got %v, %v", info.Mode(), err)
	}
}

func TestABadFileIsRefusedWithoutQuotingIt(t *testing.T) {
	for _, content := range []string{
		`{"secrets": {"a": sesame}}`, `{"sesame": 1}`, `{"version": 2}`, `{"secrets": null}`, ``, `{} {"sesame": 1}`,
	} {
		path := filepath.Join(t.TempDir(), "secrets.json")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		} else if _, err := Open(path); err == nil || strings.Contains(err.Error(), "sesame") ||
			!strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}

// Package vault keeps credentials and secrets in one private file, and masks
// them in text.
package vault

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/files"
	"github.com/pikit-dev/pikit/runtime/internal/values/secret"
)

const formatVersion = 1

type contents struct {
	Version     int                    `json:"version"`
	Credentials map[string]*api.Object `json:"credentials"`
	Secrets     map[string]string      `json:"secrets"`
}

// Vault is safe for concurrent use. Its process must be the file's only writer.
type Vault struct {
	// Mask knows every secret that the vault has held since it was opened.
	secret.Mask
	path string

	mu       sync.Mutex
	contents contents
	// last is closed when the latest change to a provider's credential has ended.
	last map[string]chan struct{}
}

// Open reads the file, which need not exist.
func Open(path string) (*Vault, error) {
	v := &Vault{path: path, last: map[string]chan struct{}{}}
	v.contents = contents{formatVersion, map[string]*api.Object{}, map[string]string{}}
	_ = os.Remove(path + files.SecretDraftSuffix) // a draft exists only if a save was killed
	data, err := files.ReadText(path, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return v, nil
	} else if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields() // the next save would drop them
	if decoder.Decode(&v.contents) != nil || decoder.More() || v.contents.Credentials == nil ||
		v.contents.Secrets == nil {
		// The decoder's own message may quote a secret.
		return nil, fmt.Errorf(
			`%s is not a JSON object of "version", "credentials" and "secrets"; repair it or move it away`, path)
	} else if v.contents.Version != formatVersion {
		return nil, fmt.Errorf("%s has format %d, and this pikit reads %d", path, v.contents.Version, formatVersion)
	}
	for _, value := range v.contents.Secrets {
		v.Hide(value)
	}
	for _, credential := range v.contents.Credentials {
		v.HideCredential(credential)
	}
	return v, nil
}

// save changes a copy, which takes the original's place only once it is on disk.
func (v *Vault) save(change func(contents)) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	next := contents{formatVersion, maps.Clone(v.contents.Credentials), maps.Clone(v.contents.Secrets)}
	change(next)
	data, err := json.MarshalIndent(next, "", "  ")
	if err != nil {
		return err
	}
	if err := files.WriteSecret(v.path, append(data, '\n')); err != nil {
		return err
	}
	v.contents = next
	return nil
}

// Secret returns a secret, or "" if it is not set.
func (v *Vault) Secret(name string) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.contents.Secrets[name]
}

// SetSecret saves a secret.
func (v *Vault) SetSecret(name, value string) error {
	v.Hide(value)
	return v.save(func(c contents) { c.Secrets[name] = value })
}

// Credential returns a provider's credential, or nil. Do not change it.
func (v *Vault) Credential(provider string) *api.Object {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.contents.Credentials[provider]
}

// HideCredential masks the secret parts of a credential from now on.
func (v *Vault) HideCredential(credential *api.Object) {
	v.Hide(credential.Text("key"), credential.Text("access"), credential.Text("refresh"))
}

// Change maps a provider's credential to the next. Nil stands for none.
type Change func(ctx context.Context, current *api.Object) (*api.Object, error)

// Modify takes the next place in a provider's queue. The function that it
// returns must be called once: it waits for that place, and saves the change.
func (v *Vault) Modify(provider string, change Change) api.Task[*api.Object] {
	done := make(chan struct{})
	v.mu.Lock()
	previous, queued := v.last[provider]
	v.last[provider] = done
	v.mu.Unlock()
	leave := func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		close(done)
		if v.last[provider] == done {
			delete(v.last, provider)
		}
	}
	return func(ctx context.Context) (*api.Object, error) {
		if queued {
			select {
			case <-previous:
			case <-ctx.Done():
				go func() { <-previous; leave() }() // those behind must still wait for those ahead
				return nil, context.Cause(ctx)
			}
		}
		defer leave()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		current := v.Credential(provider)
		next, err := change(ctx, current)
		if err != nil || next == current {
			return next, err
		}
		v.HideCredential(next)
		return next, v.save(func(c contents) {
			c.Credentials[provider] = next
			if next == nil {
				delete(c.Credentials, provider)
			}
		})
	}
}

// maxBytes is room for more than ten thousand secrets of the largest size.
const maxBytes = 256 << 20

// Package npm installs a package's dependencies with the real npm, from one
// registry, with no scripts, no git and none of the user's configuration.
package npm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pi/plugin/internal/jsonfile"
)

// Limit bounds one installation, version checks included.
const Limit = 2 * time.Minute

// The last flag keeps npm from adopting the settings of a workspace above the plugin.
var safetyFlags = []string{
	"--omit=dev", "--legacy-peer-deps", "--no-audit", "--no-fund", "--ignore-scripts", "--workspaces=false",
}

// Installation is one attempt.
type Installation struct {
	// Dir holds the package.json. Scratch is a folder for npm's home and cache, which the caller removes.
	Dir, Scratch string
	// Program is the npm to run. Empty looks on PATH.
	Program  string
	Registry *url.URL
	// Validated gets npm's absolute path once it is known to work.
	Validated func(path string)
	Warn      func(message string)
}

// Run installs the dependencies. If npm fails, it leaves no node_modules and no lockfile of its making.
func (in Installation) Run(ctx context.Context) error {
	var declared *api.Object
	if err := jsonfile.Read(filepath.Join(in.Dir, "package.json"), &declared); err != nil {
		return err
	} else if err := checkSpecs(declared, false); err != nil {
		return fmt.Errorf("package.json: %w", err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, Limit, fmt.Errorf("the installation took more than %s", Limit))
	defer cancel()
	npm, err := locate(in.Program, in.Scratch)
	if err == nil {
		err = npm.check(ctx, in.Scratch)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	in.Validated(npm.path)

	if err := in.dropUnsafeLockfiles(); err != nil {
		return err
	}
	shipped := in.lockfile()
	if err = in.install(ctx, npm); err == nil {
		return nil
	}
	err = errors.Join(err, os.RemoveAll(filepath.Join(in.Dir, "node_modules")))
	if generated := in.lockfile(); generated != shipped {
		err = errors.Join(err, os.Remove(generated))
	}
	return err
}

// lockfile returns the path of the one that npm would use, or "".
func (in Installation) lockfile() string {
	for _, name := range Lockfiles {
		if _, err := os.Lstat(filepath.Join(in.Dir, name)); !errors.Is(err, fs.ErrNotExist) {
			return filepath.Join(in.Dir, name)
		}
	}
	return ""
}

func (in Installation) dropUnsafeLockfiles() error {
	for path := in.lockfile(); path != ""; path = in.lockfile() {
		problem := checkLockfile(path, in.Registry)
		if problem == nil {
			break
		} else if err := os.Remove(path); err != nil {
			return err
		}
		in.Warn(fmt.Sprintf("the package's %s is not used, so versions are resolved afresh (%v)",
			filepath.Base(path), problem))
	}
	return nil
}

func (in Installation) install(ctx context.Context, npm *program) error {
	gate, err := startProxy(ctx, in.Registry)
	if err != nil {
		return err
	}
	npm.configure("registry", in.Registry.String(), "proxy", gate.url, "https_proxy", gate.url,
		"fetch_retries", "1", "fetch_retry_mintimeout", "1000")
	if host := in.Registry.Hostname(); in.Registry.Scheme == "https" && net.ParseIP(host) != nil {
		// Through a proxy, npm checks an address's certificate against the name localhost.
		npm.configure("noproxy", host)
	}
	step := func(args ...string) error {
		_, err := npm.run(ctx, in.Dir, slices.Concat(npm.command, args, safetyFlags))
		if host := gate.refused.Load(); err != nil && host != nil {
			return fmt.Errorf("npm %s asked for %s, and may reach only the registry at %s", args[0], *host,
				in.Registry.Host)
		} else if err != nil {
			return fmt.Errorf("npm %s: %w", args[0], err)
		}
		return nil
	}
	if err := step("install", "--package-lock-only"); err != nil {
		return err
	} else if in.lockfile() == "" {
		return errors.New("npm wrote no lockfile")
	}
	// A mirror may list the default registry's URLs, in which npm replaces the host.
	origin, _ := ParseRegistry(DefaultRegistry)
	if err := checkLockfile(in.lockfile(), in.Registry, origin); err != nil {
		return fmt.Errorf("the lockfile that npm resolved is refused: %w", err)
	}
	return step("ci")
}

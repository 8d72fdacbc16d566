package npm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/pikit-dev/pikit/runtime/internal/os/proc"
)

// ErrUnavailable is the one failure that naming another npm can mend.
var ErrUnavailable = errors.New("npm is not available")

const (
	checkLimit  = 30 * time.Second
	maxOutput   = 4 << 20
	quotedLines = 8
	oldestNPM   = 7
)

// inherited is all that npm sees of our environment, beside PATH.
var inherited = []string{"SystemRoot", "ComSpec", "PATHEXT", "LANG", "LC_ALL", "NODE_EXTRA_CA_CERTS"}

// program is an npm, and the private environment in which it runs.
type program struct {
	// path is absolute, but not resolved: node lies beside the link, not its target.
	path, node string
	command    []string
	env        []string
}

// locate finds npm at path, or on PATH if that is empty, and the node that it would use.
func locate(path, home string) (*program, error) {
	path, err := exec.LookPath(cmp.Or(path, "npm"))
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, err
	}
	folder := filepath.Dir(path)
	p := &program{path: path, command: []string{path}}
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".cmd" || extension == ".bat" {
		// A launcher would need a shell, which would interpret our arguments.
		p.node = filepath.Join(folder, "node.exe")
		p.command = []string{p.node, filepath.Join(folder, "node_modules", "npm", "bin", "npm-cli.js")}
		for _, file := range p.command {
			if _, err := os.Stat(file); err != nil {
				return nil, fmt.Errorf(
					"%s is not a standard launcher, since %s is missing; choose the npm beside node.exe", path, file)
			}
		}
	} else if p.node, err = exec.LookPath(filepath.Join(folder, "node")); err != nil {
		if p.node, err = exec.LookPath("node"); err != nil {
			return nil, fmt.Errorf("there is no node beside %s or on PATH; choose the npm in the same folder as node",
				path)
		}
	}
	// A relative folder on PATH would find programs in the package that is being imported.
	folders := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")),
		func(f string) bool { return !filepath.IsAbs(f) })
	p.env = []string{"PATH=" + strings.Join(append([]string{folder}, folders...), string(os.PathListSeparator))}
	for _, name := range inherited {
		if value, set := os.LookupEnv(name); set {
			p.env = append(p.env, name+"="+value)
		}
	}
	for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TMPDIR", "TEMP", "TMP"} {
		p.env = append(p.env, name+"="+home)
	}
	p.configure("userconfig", filepath.Join(home, "user.npmrc"), "globalconfig", filepath.Join(home, "global.npmrc"),
		"cache", filepath.Join(home, "cache"), "git", filepath.Join(home, "git-is-disabled"),
		"ignore_scripts", "true", "update_notifier", "false", "loglevel", "error")
	return p, nil
}

func (p *program) configure(pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		p.env = append(p.env, "npm_config_"+pair[0]+"="+pair[1])
	}
}

// check makes sure that node and npm run, and are what they are named.
func (p *program) check(ctx context.Context, dir string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, checkLimit, fmt.Errorf("it did not answer within %s", checkLimit))
	defer cancel()
	if _, err := p.version(ctx, dir, "v", p.node); err != nil {
		return err
	}
	version, err := p.version(ctx, dir, "", p.command...)
	if err == nil && version.Major() < oldestNPM {
		return fmt.Errorf("%s is npm %s, and %d or later is needed", p.path, version, oldestNPM)
	}
	return err
}

func (p *program) version(ctx context.Context, dir, prefix string, command ...string) (*semver.Version, error) {
	output, err := p.run(ctx, dir, append(slices.Clone(command), "--version"))
	if err != nil {
		return nil, fmt.Errorf("%s --version: %w", command[0], err)
	}
	version, err := semver.StrictNewVersion(strings.TrimPrefix(strings.TrimSpace(output), prefix))
	if err != nil {
		return nil, fmt.Errorf("%s is not npm or its node: --version gave %.60q", command[0], output)
	}
	return version, nil
}

func (p *program) run(ctx context.Context, dir string, command []string) (stdout string, err error) {
	process, err := proc.Start(proc.Command{
		Path: command[0], Args: command[1:], Dir: dir, Env: p.env, MaxOutput: maxOutput,
	})
	if err != nil {
		return "", err
	}
	result, err := process.Wait(ctx)
	switch {
	case err != nil:
		return "", err
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case result.Code != 0:
		// The log that npm points to is in the cache, which is about to go.
		lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(result.Stderr), "\n"), func(line string) bool {
			return strings.Contains(line, "_logs")
		})
		return "", fmt.Errorf("exit code %d\n%.2000s", result.Code,
			strings.Join(lines[:min(len(lines), quotedLines)], "\n"))
	}
	return result.Stdout, nil
}

package loader

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/surface/platform"
)

const packagesFolder = "node_modules"

// style is how a module was asked for. It is also a condition of exports maps.
type style string

const (
	byImport  style = "import"
	byRequire style = "require"
)

// target is where a specifier leads: to a built-in module or to a file.
type target struct {
	// builtin is the specifier of a module that the host has, or that Node has and the host lacks.
	builtin string
	path    string
	// query makes a new instance of a file, as in "./x.js?v=2".
	query string
}

func (t target) id() string { return t.builtin + t.path + t.query }

// resolver follows Node's rules, and where those find nothing, the looser ones
// of pi: an extension may be left out, and .js may stand for .ts. Any
// goroutine may use it.
type resolver struct {
	provides func(specifier string) bool
	// entry is the extension's own file.
	entry string
	// hostOnly keeps it off the disk.
	hostOnly bool
	// What is found is remembered. What is missing is not: it may be installed later.
	manifests, realDirs sync.Map
}

func failure(code api.Code, format string, args ...any) error {
	return api.Errorf(code, format, args...)
}

func (r *resolver) resolve(specifier, importer string, how style) (target, error) {
	if isNodeBuiltin(specifier) || r.provides(specifier) && !r.bringsItsOwn(specifier, importer) {
		return target{builtin: specifier}, nil
	} else if strings.HasPrefix(specifier, "node:") {
		return target{}, failure(unknownBuiltin, "No such built-in module: %s, imported from %s", specifier, importer)
	}
	return r.resolveOnDisk(specifier, importer, how)
}

// bringsItsOwn reports whether importer is JavaScript of another package, which
// depends on one that the platform stands in for. pi leaves such a file to
// Node, so it gets the version that it was written for.
func (r *resolver) bringsItsOwn(specifier, importer string) bool {
	if importer == r.entry || !strings.HasSuffix(importer, "js") {
		return false
	}
	name, m := packageOf(specifier), r.scopeOf(importer)
	if own := r.scopeOf(r.entry); m == nil || m.Dependencies[name] == "" || own != nil && own.dir == m.dir {
		return false
	}
	for standIn, module := range platform.Modules() {
		if standIn == name || slices.Contains(module.Aliases, name) {
			return true
		}
	}
	return false
}

func (r *resolver) resolveOnDisk(specifier, importer string, how style) (found target, err error) {
	dir := filepath.Dir(importer)
	switch first, _, _ := strings.Cut(filepath.ToSlash(specifier), "/"); {
	case r.hostOnly:
	case first == "file:":
		found, err = r.atURL(dir, specifier)
	case first == "." || first == ".." || filepath.IsAbs(specifier):
		if found.path, err = r.atPath(absolute(dir, specifier), strings.HasSuffix(specifier, "/")); found.path == "" &&
			err == nil && how == byImport {
			found, err = r.atURL(dir, specifier)
		}
	case strings.HasPrefix(specifier, "#"):
		return r.inImports(specifier, importer, how)
	default:
		found.path, err = r.inPackages(specifier, importer, how)
	}
	if err == nil && found.path == "" {
		err = notFound(specifier, importer, how)
	} else if err == nil {
		found.path, err = r.realPath(found.path)
	}
	return found, err
}

func notFound(specifier, importer string, how style) error {
	code := map[style]api.Code{byImport: "ERR_MODULE_NOT_FOUND", byRequire: "MODULE_NOT_FOUND"}[how]
	return failure(code, "Cannot find module '%s' imported from %s", specifier, importer)
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func (r *resolver) atURL(dir, specifier string) (found target, err error) {
	if address, invalid := url.Parse(specifier); invalid == nil {
		if at := strings.IndexAny(specifier, "?#"); at >= 0 {
			found.query = specifier[at:]
		}
		found.path, err = r.atPath(absolute(dir, pathOf(address)), false)
	}
	return found, err
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func pathOf(address *url.URL) string {
	if withDrive := strings.TrimPrefix(address.Path, "/"); filepath.VolumeName(withDrive) != "" {
		return filepath.FromSlash(withDrive)
	}
	return filepath.FromSlash(address.Path)
}

// atPath gives the file that path stands for, or "".
func (r *resolver) atPath(path string, folderOnly bool) (string, error) {
	if file := fileAt(path); file != "" && !folderOnly {
		return file, nil
	}
	m, err := r.manifest(path)
	index := fileAt(filepath.Join(path, "index"))
	if m == nil || m.Main == "" {
		return index, err
	}
	main := filepath.Join(path, m.Main)
	return cmp.Or(fileAt(main), fileAt(filepath.Join(main, "index")), index), nil
}

func fileAt(path string) string {
	if isFile(path) {
		return path
	}
	extension := filepath.Ext(path)
	if strings.Contains(extension, "js") {
		typed := strings.TrimSuffix(path, extension) + strings.Replace(extension, "js", "ts", 1)
		for _, candidate := range []string{typed, typed + "x"} {
			if isFile(candidate) {
				return candidate
			}
		}
	}
	for _, extension := range []string{".js", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".jsx", ".json", ".node"} {
		if isFile(path + extension) {
			return path + extension
		}
	}
	return ""
}

func (r *resolver) realPath(file string) (string, error) {
	info, err := os.Lstat(file)
	if err != nil || info.Mode()&fs.ModeSymlink != 0 {
		real, linkErr := filepath.EvalSymlinks(file)
		return real, errors.Join(err, linkErr)
	}
	dir, name := filepath.Split(file)
	real, ok := r.realDirs.Load(dir)
	if !ok {
		if real, err = filepath.EvalSymlinks(dir); err != nil {
			return "", err
		}
		r.realDirs.Store(dir, real)
	}
	return filepath.Join(real.(string), name), nil
}

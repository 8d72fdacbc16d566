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
	// hostOnly keeps it off the disk.
	hostOnly bool
	// What is found is remembered. What is missing is not: it may be installed later.
	manifests, realDirs sync.Map
}

func failure(code api.Code, format string, args ...any) error {
	return api.Errorf(code, format, args...)
}

func (r *resolver) resolve(specifier, importer string, how style) (target, error) {
	if r.provides(specifier) || isNodeBuiltin(specifier) {
		return target{builtin: specifier}, nil
	} else if strings.HasPrefix(specifier, "node:") {
		return target{}, failure(unknownBuiltin, "No such built-in module: %s, imported from %s", specifier, importer)
	}
	return r.resolveOnDisk(specifier, importer, how)
}

func (r *resolver) resolveOnDisk(specifier, importer string, how style) (found target, err error) {
	dir := filepath.Dir(importer)
	switch first, _, _ := strings.Cut(filepath.ToSlash(specifier), "/"); {
	case r.hostOnly:
	case first == "file:":
		found, err = r.atURL(dir, specifier)
	case first == "." || first == ".." || filepath.IsAbs(specifier):
		if found.path, err = r.atPath(absolute(dir, specifier), strings.HasSuffix(specifier, "/")); found.path == "" && err == nil && how == byImport {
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

// searchPaths are the folders in which a file in dir finds packages.
func searchPaths(dir string) []string {
	var paths []string
	for ; ; dir = filepath.Dir(dir) {
		if filepath.Base(dir) != packagesFolder {
			paths = append(paths, filepath.Join(dir, packagesFolder))
		}
		if dir == filepath.Dir(dir) {
			return append(paths, filepath.SplitList(os.Getenv("NODE_PATH"))...)
		}
	}
}

func (r *resolver) inPackages(specifier, importer string, how style) (string, error) {
	parts, nameLength := strings.Split(specifier, "/"), 1
	if strings.HasPrefix(specifier, "@") {
		nameLength = min(2, len(parts))
	}
	name := strings.Join(parts[:nameLength], "/")
	subpath := "." + specifier[len(name):]
	if own := r.scopeOf(importer); own != nil && own.Name == name && hasExports(own) {
		return inExports(own, subpath, importer, how)
	}
	for _, packages := range searchPaths(filepath.Dir(importer)) {
		if !isDir(packages) || name == "" {
			continue
		}
		m, err := r.manifest(filepath.Join(packages, name))
		if err != nil {
			return "", err
		} else if m != nil && hasExports(m) {
			return inExports(m, subpath, importer, how)
		}
		if file, err := r.atPath(filepath.Join(packages, specifier), strings.HasSuffix(specifier, "/")); file != "" || err != nil {
			return file, err
		}
	}
	return "", nil
}

func hasExports(m *manifest) bool { return len(m.Exports) > 0 && string(m.Exports) != "null" }

// lookUp tries both styles before it gives up, as pi does: either can load either format.
func lookUp(field []byte, subpath string, how style) string {
	if found := mapped(field, subpath, []string{"node", "module-sync", string(how)}); found != "" {
		return found
	}
	return mapped(field, subpath, []string{"node", string(byImport), string(byRequire)})
}

func inExports(m *manifest, subpath, importer string, how style) (string, error) {
	found := lookUp(m.Exports, subpath, how)
	if found == "" {
		return "", failure("ERR_PACKAGE_PATH_NOT_EXPORTED", "Package subpath '%s' is not defined by \"exports\" in %s imported from %s",
			subpath, filepath.Join(m.dir, manifestName), importer)
	}
	return inside(m, found)
}

// inside gives the file of a mapped target, which may not leave its package.
func inside(m *manifest, found string) (string, error) {
	if steps := strings.Split(filepath.ToSlash(found), "/"); steps[0] != "." || slices.Contains(steps, "..") {
		return "", failure("ERR_INVALID_PACKAGE_TARGET", "Invalid target %q in %s", found, filepath.Join(m.dir, manifestName))
	}
	return fileAt(filepath.Join(m.dir, found)), nil
}

func (r *resolver) inImports(specifier, importer string, how style) (target, error) {
	m, found := r.scopeOf(importer), ""
	if m != nil {
		found = lookUp(m.Imports, specifier, how)
	}
	if found == "" || strings.HasPrefix(found, "#") {
		return target{}, failure("ERR_PACKAGE_IMPORT_NOT_DEFINED", "Package import specifier %q is not defined for %s", specifier, importer)
	} else if strings.HasPrefix(found, ".") || strings.HasPrefix(found, "/") {
		if _, err := inside(m, found); err != nil {
			return target{}, err
		}
	}
	return r.resolve(found, filepath.Join(m.dir, manifestName), how)
}

func (r *resolver) manifest(dir string) (*manifest, error) {
	if known, ok := r.manifests.Load(dir); ok {
		return known.(*manifest), nil
	}
	m, err := readManifest(dir)
	if m != nil {
		r.manifests.Store(dir, m)
	}
	return m, err
}

// scopeOf gives the manifest of the package that holds file, or nil.
func (r *resolver) scopeOf(file string) *manifest {
	for dir := filepath.Dir(file); dir != file && filepath.Base(dir) != packagesFolder; file, dir = dir, filepath.Dir(dir) {
		if m, err := r.manifest(dir); m != nil || err != nil {
			return m
		}
	}
	return nil
}

// runsAsNode reports whether pi would leave an ES module to Node, which reads default exports otherwise.
func (r *resolver) runsAsNode(file string) bool {
	if filepath.Ext(file) != ".js" {
		return filepath.Ext(file) == ".mjs"
	}
	m := r.scopeOf(file)
	return m != nil && m.Type == "module"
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

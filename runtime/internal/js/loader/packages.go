package loader

// The half of the resolver that reads package.json files.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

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

func packageOf(specifier string) string {
	parts, nameLength := strings.Split(specifier, "/"), 1
	if strings.HasPrefix(specifier, "@") {
		nameLength = min(2, len(parts))
	}
	return strings.Join(parts[:nameLength], "/")
}

func (r *resolver) inPackages(specifier, importer string, how style) (string, error) {
	name := packageOf(specifier)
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
		if file, err := r.atPath(filepath.Join(packages, specifier), strings.HasSuffix(specifier, "/")); file != "" ||
			err != nil {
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
		return "", failure("ERR_PACKAGE_PATH_NOT_EXPORTED",
			"Package subpath '%s' is not defined by \"exports\" in %s imported from %s",
			subpath, filepath.Join(m.dir, manifestName), importer)
	}
	return inside(m, found)
}

// inside gives the file of a mapped target, which may not leave its package.
func inside(m *manifest, found string) (string, error) {
	if steps := strings.Split(filepath.ToSlash(found), "/"); steps[0] != "." || slices.Contains(steps, "..") {
		return "", failure("ERR_INVALID_PACKAGE_TARGET", "Invalid target %q in %s", found,
			filepath.Join(m.dir, manifestName))
	}
	return fileAt(filepath.Join(m.dir, found)), nil
}

func (r *resolver) inImports(specifier, importer string, how style) (target, error) {
	m, found := r.scopeOf(importer), ""
	if m != nil {
		found = lookUp(m.Imports, specifier, how)
	}
	if found == "" || strings.HasPrefix(found, "#") {
		return target{}, failure("ERR_PACKAGE_IMPORT_NOT_DEFINED", "Package import specifier %q is not defined for %s",
			specifier, importer)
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
	for dir := filepath.Dir(file); dir != file &&
		filepath.Base(dir) != packagesFolder; file, dir = dir, filepath.Dir(dir) {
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

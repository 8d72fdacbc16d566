package loader

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// Entry is one extension's entry file.
type Entry struct {
	// Path is real and absolute, and identifies the extension.
	Path string
	// Label names the extension to people.
	Label string
	// Err says why a path that was asked for gave no extension.
	Err error
	// Mistake marks an Err in a package's declarations, which pi passes over without a word.
	Mistake bool
}

// finder gathers the mistakes that it meets on its way.
type finder struct{ mistakes []Entry }

func (f *finder) checkDeclarations(dir string) {
	if err := CheckDeclarations(dir); err != nil {
		f.mistakes = append(f.mistakes, Entry{filepath.Join(dir, manifestName), filepath.Base(dir), err, true})
	}
}

func (f *finder) missing(dir, declared string) {
	err := fmt.Errorf("%s declares %q in pi.extensions, and there is no such file",
		filepath.Join(dir, manifestName), declared)
	f.mistakes = append(f.mistakes, Entry{absolute(dir, declared), stem(declared), err, true})
}

// Discover resolves files, packages and folders, relative to cwd, by pi's
// rules. An extension that is reached twice is listed once.
func Discover(cwd string, paths []string) []Entry {
	var entries []Entry
	seen := map[string]bool{}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(cwd, path)
		}
		var f finder
		found := f.discover(filepath.Clean(path))
		for _, entry := range append(found, f.mistakes...) {
			if real, err := filepath.EvalSymlinks(entry.Path); err == nil {
				entry.Path = real
			}
			if !seen[entry.Path] {
				seen[entry.Path] = true
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

func (f *finder) discover(path string) []Entry {
	info, err := os.Stat(path)
	var entries []Entry
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s does not exist", path)
	case err != nil:
	case !info.IsDir() && !IsExtensionFile(path):
		err = fmt.Errorf("%s is not a .ts, .mts, .js or .mjs file", path)
	case !info.IsDir():
		entries = []Entry{{Path: path, Label: stem(path)}}
	default:
		entries = f.packageEntries(path)
		if entries == nil {
			entries, err = f.looseEntries(path)
		}
	}
	if err != nil {
		return []Entry{{Path: path, Label: stem(path), Err: err}}
	}
	return entries
}

// looseEntries serves a folder that declares nothing and has no index. If it
// has a folder named extensions, or a main module, its other files are no extensions.
func (f *finder) looseEntries(dir string) ([]Entry, error) {
	if conventional := filepath.Join(dir, "extensions"); isDir(conventional) {
		if entries := f.packageEntries(conventional); entries != nil {
			return entries, nil
		} else if entries, err := folderEntries(conventional, f.packageEntries); err == nil {
			return entries, nil
		}
	}
	if m, _ := readManifest(dir); m != nil && m.Main != "" { // packageEntries has already reported a broken manifest
		if main, _ := new(resolver).atPath(dir, true); IsExtensionFile(main) {
			return []Entry{{Path: main, Label: cmp.Or(m.Name, filepath.Base(dir))}}, nil
		}
	}
	return folderEntries(dir, f.packageEntries)
}

// IsExtensionFile reports whether a file's name is one that can hold an extension.
func IsExtensionFile(name string) bool {
	return slices.Contains([]string{".ts", ".mts", ".js", ".mjs"}, filepath.Ext(name)) &&
		!strings.HasSuffix(name, ".d.ts") && !strings.HasSuffix(name, ".d.mts")
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// packageEntries returns what dir's package.json declares, or else its index, or else nil.
func (f *finder) packageEntries(dir string) []Entry {
	m, err := readManifest(dir)
	m = cmp.Or(m, &manifest{})
	name := cmp.Or(m.Name, filepath.Base(dir))
	if err != nil {
		return []Entry{{Path: dir, Label: name, Err: err}}
	}
	f.checkDeclarations(dir)
	entries := f.declaredEntries(dir, m.Pi.Extensions)
	if index := indexOf(dir); entries == nil && index != "" {
		entries = []Entry{{Path: index}}
	}
	for i, entry := range entries {
		own := stem(entry.Path)
		if own == "index" && filepath.Dir(entry.Path) != dir {
			own = filepath.Base(filepath.Dir(entry.Path))
		}
		entries[i].Label = name
		if len(entries) > 1 {
			entries[i].Label += "/" + own
		}
	}
	return entries
}

// declaredEntries expands pi.extensions: files, folders and globs, less each
// !GLOB unless a +PATH keeps it, and less each -PATH.
func (f *finder) declaredEntries(dir string, declared []string) []Entry {
	var entries []Entry
	rules := map[byte][]string{}
	for _, item := range declared {
		if strings.IndexAny(item, "!+-") == 0 {
			rules[item[0]] = append(rules[item[0]], path.Clean(item[1:]))
			continue
		}
		paths := []string{absolute(dir, item)}
		if strings.ContainsAny(item, "*?") {
			// A bad glob matches nothing.
			paths, _ = doublestar.Glob(os.DirFS(dir), path.Clean(item), doublestar.WithNoHidden())
			slices.Sort(paths)
		}
		if len(paths) == 0 || !isFile(absolute(dir, paths[0])) && !isDir(absolute(dir, paths[0])) {
			f.missing(dir, item)
		}
		for _, found := range paths {
			entries = append(entries, f.entriesAt(absolute(dir, found))...)
		}
	}
	return slices.DeleteFunc(entries, func(entry Entry) bool {
		relative, _ := filepath.Rel(dir, entry.Path) // a file with no relative path matches no rule
		relative = filepath.ToSlash(relative)
		excluded := slices.ContainsFunc(rules['!'], func(glob string) bool {
			return doublestar.MatchUnvalidated(glob, relative) || doublestar.MatchUnvalidated(glob, path.Base(relative))
		})
		return excluded && !slices.Contains(rules['+'], relative) || slices.Contains(rules['-'], relative)
	})
}

// entriesAt returns the extensions of one path that a package declares.
func (f *finder) entriesAt(declared string) []Entry {
	if isFile(declared) {
		return []Entry{{Path: declared}}
	} else if index := indexOf(declared); index != "" {
		return []Entry{{Path: index}}
	}
	// Packages in it may declare only files, so that two which declare each other cannot loop.
	inside, _ := folderEntries(declared, func(dir string) []Entry { // an empty folder is not an error here
		f.checkDeclarations(dir)
		m, _ := readManifest(dir)
		if declared := f.declaredFiles(cmp.Or(m, &manifest{})); declared != nil {
			return declared
		} else if index := indexOf(dir); index != "" {
			return []Entry{{Path: index}}
		}
		return nil
	})
	return inside
}

func (f *finder) declaredFiles(m *manifest) []Entry {
	var entries []Entry
	for _, item := range m.Pi.Extensions {
		if file := absolute(m.dir, item); isFile(file) {
			entries = append(entries, Entry{Path: file})
		} else if !isDir(file) && !strings.ContainsAny(item, "*?") && strings.IndexAny(item, "!+-") != 0 {
			f.missing(m.dir, item)
		}
	}
	return entries
}

func indexOf(dir string) string {
	for _, name := range []string{"index.ts", "index.js"} {
		if isFile(filepath.Join(dir, name)) {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// folderEntries returns the .ts and .js files directly in dir, and what inside finds in each of its folders.
func folderEntries(dir string, inside func(dir string) []Entry) ([]Entry, error) {
	children, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	order := collate.New(language.Und)
	slices.SortStableFunc(children, func(a, b fs.DirEntry) int { return order.CompareString(a.Name(), b.Name()) })
	var entries []Entry
	for _, child := range children {
		name := child.Name()
		file := filepath.Join(dir, name)
		info, err := os.Stat(file)
		switch {
		case strings.HasPrefix(name, ".") || name == packagesFolder:
		case err == nil && info.IsDir():
			entries = append(entries, inside(file)...)
		case IsExtensionFile(name) && (filepath.Ext(name) == ".ts" || filepath.Ext(name) == ".js"):
			entries = append(entries, Entry{Path: file, Label: stem(file), Err: err})
		}
	}
	if entries == nil {
		return nil, fmt.Errorf(
			"%s holds no extension: no pi.extensions in a package.json, no index.ts or index.js, and no "+
				".ts or .js file", dir)
	}
	return entries, nil
}

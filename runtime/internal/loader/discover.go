package loader

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/encoding/unicode"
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
		for _, entry := range discover(filepath.Clean(path)) {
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

func discover(path string) []Entry {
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
		if entries = packageEntries(path); entries == nil {
			entries, err = folderEntries(path)
		}
	}
	if err != nil {
		return []Entry{{Path: path, Label: stem(path), Err: err}}
	}
	return entries
}

// IsExtensionFile reports whether a file's name is one that can hold an extension.
func IsExtensionFile(name string) bool {
	return slices.Contains([]string{".ts", ".mts", ".js", ".mjs"}, filepath.Ext(name)) &&
		!strings.HasSuffix(name, ".d.ts") && !strings.HasSuffix(name, ".d.mts")
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

type manifest struct {
	Name string
	Pi   struct{ Extensions []string }
}

func readManifest(file string) (m manifest, err error) {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err == nil {
		data, err = unicode.UTF8BOM.NewDecoder().Bytes(data)
	}
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return m, fmt.Errorf("%s:%d: %w", file, 1+strings.Count(string(data[:syntax.Offset]), "\n"), err)
	} else if err != nil {
		return m, fmt.Errorf("%s: %w", file, err)
	}
	return m, nil
}

// packageEntries returns what dir's package.json declares, or else its index, or else nil.
func packageEntries(dir string) []Entry {
	m, err := readManifest(filepath.Join(dir, "package.json"))
	if m.Name == "" {
		m.Name = filepath.Base(dir)
	}
	if err != nil {
		return []Entry{{Path: dir, Label: m.Name, Err: err}}
	}
	var entries []Entry
	for _, declared := range m.Pi.Extensions {
		path := filepath.Join(dir, declared)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			entries = append(entries, Entry{Path: path})
		} else if index := indexOf(path); index != "" {
			entries = append(entries, Entry{Path: index})
		} else if err == nil && path != dir {
			inside, _ := folderEntries(path) // an empty folder is skipped like a missing one
			entries = append(entries, inside...)
		}
	}
	if index := indexOf(dir); entries == nil && index != "" {
		entries = []Entry{{Path: index}}
	}
	for i := range entries {
		if entries[i].Label = m.Name; len(entries) > 1 {
			entries[i].Label += "/" + stem(entries[i].Path)
		}
	}
	return entries
}

func indexOf(dir string) string {
	for _, name := range []string{"index.ts", "index.js"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// folderEntries returns the extension files and packages directly in dir.
func folderEntries(dir string) ([]Entry, error) {
	children, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	order := collate.New(language.Und)
	slices.SortStableFunc(children, func(a, b fs.DirEntry) int { return order.CompareString(a.Name(), b.Name()) })
	var entries []Entry
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			entries = append(entries, packageEntries(path)...)
		} else if IsExtensionFile(path) {
			entries = append(entries, Entry{Path: path, Label: stem(path), Err: err})
		}
	}
	if entries == nil {
		return nil, fmt.Errorf("%s holds no extension: no pi.extensions in a package.json, no index.ts or index.js, and no .ts or .js file", dir)
	}
	return entries, nil
}

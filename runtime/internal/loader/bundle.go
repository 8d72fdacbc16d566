package loader

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	esbuild "github.com/evanw/esbuild/pkg/api"

	"github.com/pikit-dev/pikit/runtime/internal/lower"
)

// The bundle is one async function, so that top-level await works. Its
// argument is the object that [Loader.bridge] makes.
const (
	bridgeName = "__pikit"
	metaName   = "__pikit_meta"
	hostSpace  = "pikit-host"
)

var usesOwnPath = regexp.MustCompile(`import\.meta|__dirname|__filename`)

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always has a JSON form
	return string(quoted)
}

// bundle joins an extension and all that it imports, except the host's modules.
func bundle(entry string, provided func(specifier string) bool) (string, error) {
	root := filepath.VolumeName(entry) + string(filepath.Separator)
	result := esbuild.Build(esbuild.BuildOptions{
		Stdin: &esbuild.StdinOptions{
			Contents:   fmt.Sprintf("import * as entry from %s; %s.loaded(entry);", quote(entry), bridgeName),
			ResolveDir: filepath.Dir(entry),
		},
		Bundle: true, Format: esbuild.FormatESModule, Platform: esbuild.PlatformNode,
		Target: lower.Target, Supported: lower.Supported(),
		AbsWorkingDir: root, Outfile: "bundle.js", AbsPaths: esbuild.LogAbsPath,
		Sourcemap: esbuild.SourceMapInline, SourcesContent: esbuild.SourcesContentExclude,
		Banner: map[string]string{"js": "(async function (" + bridgeName + ", require) {"},
		Footer: map[string]string{"js": "})"},
		Define: map[string]string{
			"import.meta": metaName, "__dirname": metaName + ".dirname", "__filename": metaName + ".filename",
		},
		TsconfigRaw: "{}", // pi ignores an extension's tsconfig.json too
		Plugins:     []esbuild.Plugin{hostModules(provided), ownPaths()},
	})
	if err := lower.Failure(result.Errors); err != nil {
		return "", err
	}
	return string(lower.Mend(result.OutputFiles[0].Contents)), nil
}

// hostModules stands a CommonJS module in for each built-in, so that any name can be imported from it.
func hostModules(provided func(string) bool) esbuild.Plugin {
	return esbuild.Plugin{Name: hostSpace, Setup: func(build esbuild.PluginBuild) {
		build.OnResolve(esbuild.OnResolveOptions{Filter: `^[^./]`}, func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			if provided(args.Path) {
				return esbuild.OnResolveResult{Path: args.Path, Namespace: hostSpace}, nil
			}
			resolved := args.PluginData != nil
			if !resolved && build.Resolve(args.Path, esbuild.ResolveOptions{ResolveDir: args.ResolveDir, Kind: args.Kind, PluginData: true}).External {
				return esbuild.OnResolveResult{Path: args.Path, Namespace: hostSpace}, nil // a Node module that we lack
			}
			return esbuild.OnResolveResult{}, nil
		})
		build.OnLoad(esbuild.OnLoadOptions{Filter: `.`, Namespace: hostSpace}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			contents := fmt.Sprintf("module.exports = %s.require(%s);", bridgeName, quote(args.Path))
			return esbuild.OnLoadResult{Contents: &contents}, nil
		})
	}}
}

// ownPaths gives each file that asks its own import.meta, on its first line so that no line moves.
func ownPaths() esbuild.Plugin {
	return esbuild.Plugin{Name: "pikit-meta", Setup: func(build esbuild.PluginBuild) {
		build.OnLoad(esbuild.OnLoadOptions{Filter: `\.[cm]?[jt]sx?$`, Namespace: "file"}, func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			source, err := os.ReadFile(args.Path)
			if err != nil || !usesOwnPath.Match(source) {
				return esbuild.OnLoadResult{}, err
			}
			if bytes.HasPrefix(source, []byte("#!")) {
				copy(source, "//")
			}
			contents := fmt.Sprintf("var %s = %s.meta(%s); %s", metaName, bridgeName, quote(args.Path), source)
			return esbuild.OnLoadResult{Contents: &contents, Loader: esbuild.LoaderDefault}, nil
		})
	}}
}

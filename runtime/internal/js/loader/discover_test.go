package loader_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/pikit-dev/pikit/runtime/internal/js/loader"
)

func TestDiscover(t *testing.T) {
	for name, c := range map[string]struct {
		manifest, files string
		want            []string
	}{
		"index": {"", "index.js index.ts other.ts", []string{"index.ts"}},
		"loose": {
			"", "b.js A.ts build.mjs c.d.ts .hidden.ts node_modules/index.js sub/index.js deep/er/index.ts",
			[]string{"A.ts", "b.js", "sub/index.js"},
		},
		"convention": {
			`{"name": "p"}`, "extensions/a.ts extensions/b/index.ts vitest.config.ts",
			[]string{"extensions/a.ts", "extensions/b/index.ts"},
		},
		"declared": {
			`{"pi": {"extensions": ["./z.mjs", "gone.ts", "dist", "many"]}}`,
			"index.ts z.mjs dist/index.js dist/x.js many/a.ts",
			[]string{"z.mjs", "dist/index.js", "many/a.ts", "!gone.ts"},
		},
		"main": {`{"main": "./dist/index.js"}`, "src/index.ts dist/index.js", []string{"dist/index.js"}},
		"all missing": {
			`{"pi": {"extensions": ["gone.ts", "x/*.ts"]}}`, "index.ts", []string{"index.ts", "!gone.ts", "!x/*.ts"},
		},
		"misspelt": {
			`{"pi": {"extensons": ["a.ts"], "image": "a.png"}}`, "a.ts index.ts",
			[]string{"index.ts", "!package.json"},
		},
		"another tool's key": {`{"pi": {"video": "a.mp4", "name": "a"}}`, "index.ts", []string{"index.ts"}},
		"wrong type": {
			`{"pi": {"extensions": "a.ts"}}`, "a.ts index.ts", []string{"index.ts", "!package.json"},
		},
		"its own folder": {`{"pi": {"extensions": ["."]}}`, "a.ts b.ts", []string{"a.ts", "b.ts"}},
		"globs": {
			`{"pi": {"extensions": ["./src/**/*.ts", "!*.test.ts", "+src/kept.test.ts", "-./src/b.ts"]}}`,
			"src/a.ts src/b.ts src/a.test.ts src/kept.test.ts src/x/y.ts",
			[]string{"src/a.ts", "src/kept.test.ts", "src/x/y.ts"},
		},
		"reached twice":       {"", "a.ts b.ts->a.ts", []string{"a.ts"}},
		"nothing":             {"", "README.md", []string{"holds no extension"}},
		"a broken manifest":   {"{\n,}", "index.ts", []string{"package.json:2"}},
		"a link that is dead": {"", "a.ts->gone.ts", []string{"a.ts: no such file"}},
	} {
		t.Run(name, func(t *testing.T) {
			var archive strings.Builder
			for file := range strings.FieldsSeq(c.files) {
				archive.WriteString("-- " + strings.Replace(file, "->", " -> ", 1) + " --\n")
			}
			if c.manifest != "" {
				archive.WriteString("-- package.json --\n" + c.manifest)
			}
			dir := files(t, archive.String())
			var got []string
			for _, entry := range loader.Discover(dir, []string{"."}) {
				if entry.Mistake {
					got = append(got, "!"+filepath.ToSlash(strings.TrimPrefix(entry.Path, dir))[1:])
					continue
				}
				if entry.Err != nil {
					wantAll(t, entry.Err.Error(), c.want...)
					return
				}
				got = append(got, filepath.ToSlash(strings.TrimPrefix(entry.Path, dir))[1:])
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

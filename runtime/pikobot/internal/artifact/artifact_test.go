package artifact

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pikit-dev/pikit/api"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pikobot"
)

func TestCheck(t *testing.T) {
	for source, want := range map[string]string{
		`import fs from "node:fs"; export default (p: unknown) => fs;`:     "",
		`import type { API } from "./types"; export default (p: API) => p`: "",
		`await 0; export { f as default }; function f() {}`:                "",
		"\n\nexport default (":                           "made.ts:3",
		"\nimport './other.ts'; export default () => {}": `made.ts:2: a generated module may import only`,
		`export default () => require("left-pad")`:       `"left-pad" is not one`,
		`export default () => <b/>`:                      "made.ts:1",
		`export const f = () => {}`:                      "no default export",
	} {
		err := Check(t.Context(), stubs.Artifact{ID: "made", Source: source},
			func(name string) bool { return name == "node:fs" })
		if want == "" && err != nil ||
			want != "" && (api.CodeOf(err) != api.InvalidArgument || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"source":"a\u2028\\u2028\\\u2029<>&","sdk":2,"id":"made","version":"1.0.0","description":"d"}`)
	f.Add(`{"sdk":2,"source":[]}`)
	f.Fuzz(func(t *testing.T, text string) {
		value, _ := api.ParseJSON([]byte(text))
		parsed, err := Parse(value)
		if err != nil {
			return
		}
		var again stubs.Artifact
		if err := json.Unmarshal([]byte(Document(parsed)), &again); err != nil || again != parsed {
			t.Fatalf("%+v came back as %+v, %v", parsed, again, err)
		}
	})
}

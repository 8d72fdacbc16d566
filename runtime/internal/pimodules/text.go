package pimodules

import (
	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/coretools"
	"github.com/pikit-dev/pikit/runtime/internal/engine"
	"github.com/pikit-dev/pikit/runtime/internal/pimodules/termtext"
)

// textNative holds the loops over text, which JavaScript would run a hundred times slower.
func textNative(e *engine.Engine) any {
	truncation := func(cut func(string, int, int) coretools.Truncation) any {
		return func(text string, lines, bytes int) goja.Value { return e.ToJS(cut(text, lines, bytes)) }
	}
	return map[string]any{
		"width": termtext.Width, "strip": termtext.Strip, "truncate": termtext.Truncate, "slice": termtext.Slice,
		"wrap": func(text string, width int) goja.Value { return e.ToJS(termtext.Wrap(text, width)) },

		"maxLines": coretools.MaxLines, "maxBytes": coretools.MaxBytes, "maxLineLength": coretools.MaxLineLength,
		"head": truncation(coretools.Head), "tail": truncation(coretools.Tail), "formatSize": coretools.FormatSize,
		"shortenLine": func(line string, limit int) goja.Value {
			text, wasCut := coretools.ShortenLine(line, limit)
			return e.ToJS(api.ObjectOf("text", text, "wasTruncated", wasCut))
		},

		"diffContext": coretools.DiffContext,
		"listing": func(before, after string, context int) goja.Value {
			listing, firstChanged := coretools.Compare(before, after).Listing(max(context, 0))
			result := api.ObjectOf("diff", listing, "firstChangedLine", nil)
			if firstChanged > 0 {
				result.Set("firstChangedLine", float64(firstChanged))
			}
			return e.ToJS(result)
		},
		"patch": func(path, before, after string, context int) string {
			return coretools.Compare(before, after).Patch(path, max(context, 0))
		},

		"parseYAML": func(source string) goja.Value {
			value, err := parseYAML(source)
			if err != nil {
				thrown := e.NewError(err)
				e.Check(thrown.Set("name", "YAMLParseError"))
				panic(thrown)
			}
			return e.ToJS(value)
		},
	}
}

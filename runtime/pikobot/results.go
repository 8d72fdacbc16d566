package pikobot

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/values/secret"
	"github.com/pikit-dev/pikit/runtime/model"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/shape"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/store"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/units"
)

const (
	maxBlocks = 32
	// maxOutput bounds the JSON of a result for the model, less the data of its images.
	maxOutput = 24_000
	// noticeRoom is kept free of a core tool's result, for the notice about budgets.
	noticeRoom    = 200
	maxPreview    = 8000
	maxReferences = 10
)

var (
	resultShape = shape.Of(func() *api.Object {
		return shape.Record("content", shape.List(shape.Is("object"), 0, maxBlocks), "details?", shape.Any())
	})
	textShape = shape.Of(func() *api.Object {
		return shape.Record("type", shape.OneOf("text", "image"), "text", shape.Is("string"))
	})
	imageShape = shape.Of(func() *api.Object {
		return shape.Record("type", shape.Any(), "data", shape.Text(maxRecorded),
			"mimeType", shape.Text(100).Set("pattern", "^image/"))
	})
)

func checkBlock(what string, block *api.Object) error {
	if block.Text("type") == "image" {
		return imageShape.Check(what, block)
	}
	return textShape.Check(what, block)
}

func textBlock(text string) *api.Object { return api.ObjectOf("type", "text", "text", text) }

// resultOf makes the result of a tool that is written in Go.
func resultOf(details api.Value) *api.Object {
	return api.ObjectOf("content", []api.Value{textBlock(jsonOf(details))}, "details", details)
}

// checkResult returns a valid result with its secrets masked.
func checkResult(returned api.Value, mask *secret.Mask) (*api.Object, error) {
	if err := resultShape.Check("result", returned); err != nil {
		return nil, err
	}
	result := returned.(*api.Object)
	for i, block := range blocksOf(result) {
		if err := checkBlock(fmt.Sprintf("result, in content[%d]", i), block); err != nil {
			return nil, err
		} else if block.Text("type") == "text" {
			block.Set("text", mask.Text(block.Text("text")))
		}
	}
	return result.Set("details", mask.Value(result.Get("details"))), nil
}

func blocksOf(message *api.Object) []*api.Object {
	return decoded[[]*api.Object](message.Get("content"))
}

// messageOf reads content that is a string or a list of blocks.
func messageOf(role model.Role, from *api.Object) model.Message {
	message, texts := model.Message{Role: role}, []string{}
	if text, isText := from.Get("content").(string); isText {
		texts = append(texts, text)
	}
	for _, block := range blocksOf(from) {
		if block.Text("type") == "image" {
			message.Images = append(message.Images,
				model.Image{MIMEType: block.Text("mimeType"), Data: block.Text("data")})
		} else {
			texts = append(texts, block.Text("text"))
		}
	}
	message.Text = strings.Join(texts, "\n")
	return message
}

func withBlocks(result *api.Object, blocks []*api.Object) *api.Object {
	return result.Clone().Set("content", api.MustEncode(blocks))
}

func outputSize(result *api.Object) int {
	blocks := blocksOf(result)
	for i, block := range blocks {
		if block.Text("type") == "image" {
			blocks[i] = block.Clone().Set("data", "")
		}
	}
	return units.Len(jsonOf(withBlocks(result, blocks)))
}

// largest returns the details that build makes of n, or of a smaller number if it takes that to fit a result.
func largest(n int, build func(n int) *api.Object) *api.Object {
	for {
		if details := build(n); n <= 1 || outputSize(resultOf(details)) <= maxOutput-noticeRoom {
			return details
		}
		n = n * 3 / 4
	}
}

// bounded returns a result with its notice. One that is too long for the model
// gives way to a preview, and to the id under which source_read has all of it.
func (r *Run) bounded(result *api.Object, receipt *store.Receipt, notice string) *api.Object {
	var notices []*api.Object
	if notice != "" {
		notices = append(notices, textBlock(notice))
	}
	if whole := withBlocks(result, append(blocksOf(result), notices...)); receipt == nil ||
		outputSize(whole) <= maxOutput {
		return whole
	}
	sourceID := receipt.SourceID
	recorded := api.Value(api.ObjectOf("id", receipt.ID, "tool", receipt.Tool, "state", receipt.State))
	if !r.kept() {
		sourceID, recorded = rand.Text(), api.Null
		r.mu.Lock()
		r.volatile[sourceID] = receipt.Outcome
		r.mu.Unlock()
	}
	text := messageOf(model.ToolResult, result).Text
	if text == "" {
		text = jsonOf(result.Get("details"))
	}
	references := referencesIn(result.Get("details"), []string{})
	wrapper := resultOf(largest(maxPreview, func(length int) *api.Object {
		return api.ObjectOf("truncated", true, "originalResultSourceId", sourceID, "references", references,
			"receipt", recorded,
			"preview", units.Head(text, length),
			"note", "The preview is incomplete. Read the whole result with source_read, and do not run the tool again.")
	}))
	images := slices.DeleteFunc(blocksOf(result), func(block *api.Object) bool { return block.Text("type") != "image" })
	whole := withBlocks(wrapper, slices.Concat(blocksOf(wrapper), images, notices))
	if outputSize(whole) > maxOutput {
		return withBlocks(wrapper, append(blocksOf(wrapper), notices...))
	}
	return whole
}

// referencesIn collects the ids of the sources and documents that details name.
func referencesIn(details api.Value, found []string) []string {
	switch v := details.(type) {
	case []api.Value:
		for _, item := range v {
			found = referencesIn(item, found)
		}
	case *api.Object:
		for key, value := range v.All() {
			id, _ := value.(string)
			if (key == "sourceId" || key == "documentId") && id != "" && len(jsonOf(id)) <= maxID &&
				len(found) < maxReferences && !slices.Contains(found, id) {
				found = append(found, id)
			}
			found = referencesIn(value, found)
		}
	}
	return found
}

package session

import (
	"testing"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/model"
)

func TestAnExtensionsChoiceIsAnnouncedOnce(t *testing.T) {
	b := open(t, "headless", "choose.ts", Options{}, ok)
	b.say("/deepen")
	must(0, b.Close(t.Context()))
	equal(t, []string{"model deep", "level high"}, b.take(&b.notices))
}

func TestTheDesktopsModelSearchesForTools(t *testing.T) {
	search := model.ToolCall{Name: searchToolName, Arguments: api.ObjectOf("query", "work")}
	for profile, want := range map[string][]string{
		"desktop":  {"read bash edit write ToolSearch", "read bash edit write work"},
		"headless": {"read bash edit write work", "read bash edit write work"},
	} {
		b := open(t, profile, "trace.ts", Options{}, model.Step{ToolCalls: []model.ToolCall{search}}, ok)
		b.say("go")
		equal(t, want, b.take(&b.offered))
	}
}

// The first tool can end only after the second has.
func TestPisToolsRunTogetherAndReportInOrder(t *testing.T) {
	calls := model.Step{ToolCalls: []model.ToolCall{
		{Name: "bash", Arguments: api.ObjectOf("command", "until [ -e made ]; do sleep 0.01; done; echo first")},
		{Name: "bash", Arguments: api.ObjectOf("command", "touch made; echo second")},
	}}
	b := open(t, "headless", "trace.ts", Options{}, calls, ok)
	b.say("go")
	equal(t, "go||first\n|second\n", b.take(&b.sent)[1])
}

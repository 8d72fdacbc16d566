package pi

import (
	"context"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/internal/pi/entries"
	"github.com/pikit-dev/pikit/runtime/internal/surface"
)

// appenders are the methods by which newSession's setup adds an entry. Each
// has the entry's type, and then the field that each argument goes to.
var appenders = map[string][]string{
	"appendMessage":             {"message", "message"},
	"appendCustomEntry":         {"custom", "customType", "data"},
	"appendCustomMessageEntry":  {"custom_message", "customType", "content", "display", "details"},
	"appendSessionInfo":         {"session_info", "name"},
	"appendLabelChange":         {"label", "targetId", "label"},
	"appendModelChange":         {"model_change", "provider", "modelId"},
	"appendThinkingLevelChange": {"thinking_level_change", "thinkingLevel"},
}

// appendersTo returns an object with those methods, which add to log.
func appendersTo(log *entries.Log) *api.Object {
	manager := &api.Object{}
	for method, layout := range appenders {
		manager.Set(method, api.Native(func(args []api.Value) (api.Value, error) {
			fields := &api.Object{}
			for i, name := range layout[1:min(len(layout), len(args)+1)] {
				value, err := api.Detach(args[i])
				if err != nil {
					return nil, err
				}
				fields.Set(name, value)
			}
			return log.Append(layout[0], fields).Get("id"), nil
		}))
	}
	return manager
}

// runSetup gives setup an empty session to fill, and returns the entries that it added.
func (m commandMembers) runSetup(ctx context.Context, setup api.Func) ([]*api.Object, error) {
	log := &entries.Log{}
	manager := appendersTo(log)
	list := api.Native(func([]api.Value) (api.Value, error) { return api.Encode(log.All()) })
	manager.Set("getEntries", list).Set("getBranch", list).Set("getCwd", surface.Returns(m.session.cwd))

	op, err := m.session.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer op.end()
	var added []*api.Object
	_, err = op.invocation(m.extension).run(
		func() (api.Value, error) { return setup.Call(manager) },
		func(_ api.Value, err error) (api.Value, error) {
			added = log.All()
			return nil, err
		})
	if err != nil {
		return nil, err
	}
	return added, nil
}

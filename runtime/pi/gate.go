package pi

import (
	"slices"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pi"
	"github.com/pikit-dev/pikit/runtime/pi/internal/link"
)

// maxApprovedCalls bounds what is kept for a host that fires tool_call and then does not run the tool.
const maxApprovedCalls = 256

// approvedCall is a call of an extension's tool that has passed tool_call and has not run yet.
type approvedCall struct {
	id, name string
	// given is the host's input, and final is what the handlers saw and left.
	given, final api.Value
}

// gate fires tool_call. If the tool is an extension's, the handlers get its input prepared and
// validated, and that very input is kept for [Session.ExecuteTool].
func (op *operation) gate(payload *api.Object) (api.Outcome, error) {
	s, name, given := op.session, payload.Text("toolName"), payload.Get("input")
	var t *tool
	var refusal error
	s.locked(func() { t, refusal = op.generation.findTool(name), s.refusal(op.generation, name) })
	input := given
	if refusal == nil && t != nil {
		input, refusal = op.prepare(t, given)
		payload = payload.Clone().Set("input", input)
	}
	if refusal != nil {
		return blocked(refusal.Error()), op.interruption()
	}

	began := op.generation
	outcome, err := op.emit(contract.EventToolCall, payload)
	verdict, _ := outcome.Result.(*api.Object)
	if err != nil || api.Truthy(verdict.Get("block")) {
		return outcome, err
	}
	if op.generation != began { // a fault may have set a guard aside meanwhile
		s.locked(func() { refusal = s.refusal(op.generation, name) })
	}
	if refusal != nil {
		return blocked(refusal.Error()), nil //nolint:nilerr // a refusal is the event's result
	}
	if t == nil {
		return outcome, nil
	}

	if outcome.Edited != nil {
		input = outcome.Edited.Get("input")
	} else if !api.Equal(input, given) {
		outcome.Edited = api.NewObject(1).Set("input", input)
	}
	s.locked(func() {
		s.state.approved = s.state.approved[max(0, len(s.state.approved)+1-maxApprovedCalls):]
		s.state.approved = append(s.state.approved, approvedCall{payload.Text("toolCallId"), name, given, input})
	})
	return outcome, nil
}

// refusal says why a tool may not run, whatever its input. The caller holds mu.
func (s *Session) refusal(g *generation, name string) error {
	if err := s.absentGuard(g, contract.EventToolCall); err != nil {
		return err
	}
	return s.modeDenial(g, name)
}

// takeApproved returns the input that tool_call approved for this call, if it did.
func (st *state) takeApproved(call link.ToolRun) (final api.Value, found bool) {
	for i, approved := range slices.Backward(st.approved) {
		sameCall := approved.name == call.Name && (approved.id == call.ID || approved.id == "" || call.ID == "")
		if sameCall && (api.Equal(call.Input, approved.final) || api.Equal(call.Input, approved.given)) {
			st.approved = slices.Delete(st.approved, i, i+1)
			return approved.final, true
		}
	}
	return nil, false
}

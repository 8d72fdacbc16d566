package pikobot

import (
	"cmp"
	"context"

	"github.com/pikit-dev/pikit/api"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/artifact"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/shape"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/store"
)

const (
	instructionPropose = "instruction_propose"
	maxInstruction     = 8000
)

// registerInstructions adds the guidance that the model may propose and only the owner can activate.
func registerInstructions(m *module) error {
	in, id := m.in, shape.Text(maxID)
	parameters := []any{"id", id, "instructions", shape.Text(maxInstruction)}
	return cmp.Or(m.offer(false, &tool{
		name: instructionPropose, label: "Propose an instruction", parameters: recordOf(parameters...),
		description: "Proposes guidance for later conversations, learnt from work that went well. It has no effect until the owner approves it.",
		allows:      func(r *Run) bool { return r.writesAllowed() || r.record.Trusted && r.record.Mode == Review },
		native: func(c *invocation, input *api.Object) (any, error) {
			return in.addInstruction(input, store.Candidate, c.run.parents())
		},
	}), m.serve(
		op("instructions.list", func(context.Context, *api.Object) (any, error) {
			all, err := in.store.Instructions("")
			return in.vault.Value(api.MustEncode(all)), err
		}),
		op("instructions.review", func(_ context.Context, args *api.Object) (any, error) {
			approved := args.Get("decision") == true
			return api.ObjectOf("approved", approved), in.store.ReviewInstruction(args.Text("id"), args.Text("hash"), approved)
		}, "id", id, "hash", id, "decision", shape.Is("boolean")),
		op("instructions.retire", func(_ context.Context, args *api.Object) (any, error) {
			return api.ObjectOf("retired", true), in.store.RetireInstruction(args.Text("id"))
		}, "id", id),
		op("skills.learn", func(_ context.Context, args *api.Object) (any, error) {
			return in.addInstruction(args, store.Active, nil)
		}, parameters...),
	))
}

func (in *Instance) addInstruction(args *api.Object, state string, parents []string) (*store.Instruction, error) {
	text := in.vault.Text(args.Text("instructions"))
	instruction := &store.Instruction{ID: args.Text("id"), Hash: artifact.Hash(text), State: state, Text: text}
	if err := workflowName.check(instruction.ID); err != nil {
		return nil, err
	}
	return instruction, in.store.AddInstruction(instruction, parents)
}

package pikobot

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pikit-dev/pikit/api"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pikobot"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/owner"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/shape"
)

const (
	workflowsModule = "workflows"
	workflowRun     = "workflow_run"
	maxSteps        = 8
)

// forbiddenSteps would recurse, generate code or manage executable packages.
// The tools that a step calls may not use them either.
var forbiddenSteps = []string{workflowRun, extensionBuild, "skill_build", "skills"}

type workflow struct {
	ID          string `json:"id"`
	Description string `json:"description"`
	Steps       []struct {
		Tool string      `json:"tool"`
		Args *api.Object `json:"args"`
	} `json:"steps"`
}

// registerWorkflows is the bundled module that composes tools and keeps the owner's instructions.
func registerWorkflows(m *module) error {
	run := &tool{
		name: workflowRun, label: "Run a workflow", native: runWorkflow, parameters: recordOf("id", shape.Text(maxID)),
		description: "Runs the steps of one of the owner's workflows in order, and stops at the first that fails. " +
			"Earlier steps are not undone.",
	}
	return cmp.Or(m.offer(false, run, proposeInstruction()),
		m.serve(owner.FromSpec(stubs.ListWorkflowsOperations(operations{m.in}))...))
}

// check makes sure that the run could call every step as it stands.
func (w workflow) check(r *Run) error {
	for i, step := range w.Steps {
		if _, _, err := r.admit(request{name: step.Tool, input: step.Args, inWorkflow: true}); err != nil {
			return fmt.Errorf("step %d of %s: %w", i+1, w.ID, err)
		}
	}
	return nil
}

func (in operations) WorkflowsDefine(ctx context.Context, args *api.Object) (any, error) {
	return in.inRun(ctx, func(r *Run) (any, error) { return defineWorkflow(r, args) })
}

func defineWorkflow(r *Run, definition *api.Object) (any, error) {
	w, text := decoded[workflow](definition), jsonOf(definition)
	if err := cmp.Or(workflowName.check(w.ID), checkLength("a workflow's JSON", text, maxValue),
		w.check(r)); err != nil {
		return nil, err
	} else if r.in.vault.Text(text) != text {
		return nil, invalid("the workflow holds one of the vault's secrets; its tools must read those themselves")
	}
	version, err := r.in.store.DefineWorkflow(w.ID, text)
	return api.ObjectOf("id", w.ID, "version", version, "enabled", true), err
}

func (in *Instance) workflow(id string, version int) (definition *api.Object, enabled bool, err error) {
	stored, err := in.store.Workflow(id, version)
	if err != nil {
		return nil, false, err
	}
	err = api.UnmarshalJSON([]byte(stored.Definition), &definition)
	return definition, stored.Enabled, err
}

func (in operations) WorkflowsRollback(ctx context.Context, args *api.Object) (any, error) {
	definition, _, err := in.workflow(args.Text("id"), decoded[int](args.Get("version")))
	if err != nil {
		return nil, err
	}
	return in.WorkflowsDefine(ctx, definition)
}

func (in operations) WorkflowsEnable(_ context.Context, args *api.Object) (any, error) {
	return args, in.store.EnableWorkflow(args.Text("id"), args.Get("enabled") == true)
}

func (in operations) WorkflowsList(context.Context, *api.Object) (any, error) {
	stored, err := in.store.Workflows()
	var listed []api.Value
	for _, w := range stored {
		var definition *api.Object
		err = cmp.Or(err, api.UnmarshalJSON([]byte(w.Definition), &definition))
		listed = append(listed,
			in.vault.Value(definition.Clone().Set("version", float64(w.Version)).Set("enabled", w.Enabled)))
	}
	return listed, err
}

// runWorkflow checks all steps before the first runs, since none can be undone.
func runWorkflow(c *invocation, input *api.Object) (any, error) {
	definition, enabled, err := c.run.in.workflow(input.Text("id"), 0)
	if err != nil {
		return nil, err
	}
	w := decoded[workflow](definition)
	if !enabled {
		return nil, denied("the workflow %s is disabled", w.ID)
	} else if err := w.check(c.run); err != nil {
		return nil, err
	}
	c.inWorkflow = true
	var results []*api.Object
	for i, step := range w.Steps {
		result, err := c.callTool(step.Tool, step.Args)(c.ctx)
		if err != nil {
			return nil, fmt.Errorf("step %d of %s failed, and the steps before it stand: %w", i+1, w.ID, err)
		}
		results = append(results, result)
	}
	return results, nil
}

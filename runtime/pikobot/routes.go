package pikobot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
	contract "github.com/pikit-dev/pikit/api/pikobot"
	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
	stubs "github.com/pikit-dev/pikit/runtime/internal/surface/pikobot"
	"github.com/pikit-dev/pikit/runtime/pikobot/internal/shape"
)

type handler func(ctx context.Context, args *api.Object) (any, error)

// route is one operation of the owner: the runtime's own, or a module's.
type route struct {
	name       string
	parameters *shape.Shape
	handle     handler
	module     *module
}

func op(name string, handle handler, parameters ...any) *route {
	return &route{name: name, handle: handle, parameters: recordOf(parameters...)}
}

// RPC runs one of the owner's operations, or a module's route. docs/pikobot-rpc.md
// lists them, as does the operation "help". Nil args are {}.
func (in *Instance) RPC(ctx context.Context, operation string, args api.Value) (api.Value, error) {
	ctx, cancel := in.within(ctx, stubs.BudgetRPC)
	defer cancel()
	result, err := in.rpc(ctx, operation, args)
	if err != nil {
		return nil, in.vault.Error(err)
	}
	return api.Encode(result)
}

func (in *Instance) rpc(ctx context.Context, operation string, args api.Value) (any, error) {
	args, err := api.Encode(args)
	if err = cmp.Or(err, in.restore(ctx)); err != nil {
		return nil, err
	} else if args == nil {
		args = &api.Object{}
	}
	r := in.activeRoutes()[operation]
	if r == nil {
		return nil, missing("there is no operation %.100q; the operation help lists them", operation)
	} else if err := r.parameters.Check("arguments of "+operation, args); err != nil {
		return nil, err
	}
	return r.handle(ctx, args.(*api.Object))
}

func (in *Instance) activeRoutes() map[string]*route {
	in.mu.Lock()
	defer in.mu.Unlock()
	routes := maps.Clone(in.routes)
	maps.DeleteFunc(routes, func(_ string, r *route) bool { return r.module != nil && r.module.state != stateActive })
	return routes
}

// help maps each operation to its parameters, of which the optional ones end in ?.
func (in *Instance) help(context.Context, *api.Object) (any, error) {
	listed := map[string]string{}
	for name, r := range in.activeRoutes() {
		var parameters []string
		schema := r.parameters.Document()
		for parameter := range schema.Object("properties").All() {
			if !slices.Contains(decoded[[]string](schema.Get("required")), parameter) {
				parameter += "?"
			}
			parameters = append(parameters, parameter)
		}
		listed[name] = "{" + strings.Join(parameters, ", ") + "}"
	}
	return listed, nil
}

// whenIdle makes an operation that is refused during work, or while a module says that it is busy.
func (in *Instance) whenIdle(handle handler) handler {
	return func(ctx context.Context, args *api.Object) (any, error) {
		leave, err := in.activity.enterAlone(ctx)
		if err != nil {
			return nil, err
		}
		defer leave()
		if busy, _ := in.fire(ctx, contract.EventBusy, nil, nil); busy.Result == true { // a failing hook is a diagnostic
			return nil, api.Errorf(api.Busy, "a module is busy, with a sign-in or other work; try again when it has finished")
		} else if err := cmp.Or(context.Cause(ctx), in.restore(ctx)); err != nil {
			return nil, err
		}
		return handle(ctx, args)
	}
}

// inRun makes an operation that works in a run of the owner's, which fires no settled hook.
func (in *Instance) inRun(work func(r *Run, args *api.Object) (any, error)) handler {
	return func(ctx context.Context, args *api.Object) (any, error) {
		r, err := in.Begin(ctx, RunOptions{route: true})
		if err != nil {
			return nil, err
		}
		result, err := work(r, args)
		return result, cmp.Or(err, r.End("", err))
	}
}

func (a adapter) RegisterRPC(d stubs.RouteDefinition) error {
	m := a.module
	if method, prefixed := strings.CutPrefix(d.Name, m.namespace()); m.kind != kindBundled && (!prefixed || method == "") {
		return invalid("the route %.100q must be named %sMETHOD", d.Name, m.namespace())
	} else if err := routeName.check(d.Name); err != nil {
		return err
	} else if d.Execute == nil {
		return invalid("the route %s needs the function execute", d.Name)
	}
	parameters, err := shape.Strict("the parameters of "+d.Name, d.Parameters)
	if err != nil {
		return err
	}
	return m.serve(&route{name: d.Name, parameters: parameters, handle: m.in.inRun(func(r *Run, args *api.Object) (any, error) {
		call := &invocation{run: r, module: m, id: "rpc"}
		result, err := call.ask(r.ctx, true, func(_ *engine.Scope, context api.Value) (api.Value, error) { return d.Execute.Call(args, context) })
		if err != nil {
			return nil, err
		}
		return api.ParseJSON([]byte(jsonOf(m.in.vault.Value(result))))
	})})
}

func (m *module) serve(routes ...*route) error {
	return m.add(func() error {
		for _, r := range routes {
			if m.in.routes[r.name] != nil {
				return invalid("there is a route %q already", r.name)
			}
			r.module, m.in.routes[r.name] = m, r
		}
		return nil
	})
}

package wasm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/dop251/goja"
	wasm "github.com/tetratelabs/wazero/api"
	tables "github.com/tetratelabs/wazero/experimental/table"
)

const funcref = 0x70

func (s *store) typeOf(name string) byte {
	kind, known := map[string]byte{
		"i32": wasm.ValueTypeI32, "i64": wasm.ValueTypeI64, "f32": wasm.ValueTypeF32, "f64": wasm.ValueTypeF64,
		"externref": wasm.ValueTypeExternref, "anyfunc": funcref,
	}[name]
	if !known {
		s.check("TypeError", fmt.Errorf("%s is no WebAssembly type", name))
	}
	return kind
}

func (s *store) encode(kind byte, value goja.Value) uint64 {
	switch kind {
	case wasm.ValueTypeI32:
		return uint64(uint32(value.ToInteger()))
	case wasm.ValueTypeF32:
		return wasm.EncodeF32(float32(value.ToFloat()))
	case wasm.ValueTypeF64:
		return wasm.EncodeF64(value.ToFloat())
	case wasm.ValueTypeI64:
		if goja.IsBigInt(value) {
			return new(big.Int).And(value.Export().(*big.Int), new(big.Int).SetUint64(math.MaxUint64)).Uint64()
		}
	case wasm.ValueTypeExternref:
		return s.reference(value)
	case funcref:
		if goja.IsNull(value) || goja.IsUndefined(value) {
			return 0
		}
	}
	panic(s.engine.Runtime().NewTypeError("the value cannot be passed to WebAssembly as %s", wasm.ValueTypeName(kind)))
}

func (s *store) reference(value goja.Value) uint64 {
	var key any = value
	if _, isString := value.(goja.String); isString { // not every kind of string is comparable
		key = value.String()
	}
	index, known := s.indexes[key]
	if !known {
		index = uint64(len(s.references))
		s.indexes[key], s.references = index, append(s.references, value)
	}
	return index
}

func (s *store) decode(kind byte, bits uint64) goja.Value {
	vm := s.engine.Runtime()
	switch kind {
	case wasm.ValueTypeI32:
		return vm.ToValue(int32(bits))
	case wasm.ValueTypeI64:
		return vm.ToValue(big.NewInt(int64(bits)))
	case wasm.ValueTypeF32:
		return vm.ToValue(wasm.DecodeF32(bits))
	case wasm.ValueTypeF64:
		return vm.ToValue(wasm.DecodeF64(bits))
	case wasm.ValueTypeExternref:
		return s.references[bits]
	}
	return goja.Null()
}

// callable makes the JavaScript function for a WebAssembly one. Each of wazero's serves one call at a time.
func (s *store) callable(open func() wasm.Function) goja.Value {
	idle := []wasm.Function{open()}
	params, results := idle[0].Definition().ParamTypes(), idle[0].Definition().ResultTypes()
	return s.engine.Runtime().ToValue(func(call goja.FunctionCall) goja.Value {
		stack := make([]uint64, max(len(params), len(results)))
		for i, kind := range params {
			stack[i] = s.encode(kind, call.Argument(i))
		}
		if len(idle) == 0 {
			idle = append(idle, open())
		}
		callee := idle[len(idle)-1]
		idle = idle[:len(idle)-1]
		err := callee.CallWithStack(s.engine.Context(), stack)
		idle = append(idle, callee)
		s.detachGrown()
		s.rethrow("RuntimeError", err)
		values := make([]any, len(results))
		for i, kind := range results {
			values[i] = s.decode(kind, stack[i])
		}
		switch len(values) {
		case 0:
			return goja.Undefined()
		case 1:
			return values[0].(goja.Value)
		}
		return s.engine.Runtime().NewArray(values...)
	})
}

// escape carries what JavaScript threw through WebAssembly's frames.
type escape struct{ error }

func (s *store) rethrow(name string, err error) {
	if thrown, ok := errors.AsType[escape](err); ok {
		s.engine.Check(thrown.error)
	}
	s.check(name, err)
}

func (s *store) callOut(call goja.Callable, types signature, stack []uint64) {
	s.detachGrown()
	args := make([]goja.Value, len(types.params))
	for i, kind := range types.params {
		args[i] = s.decode(kind, stack[i])
	}
	result, err := call(goja.Undefined(), args...)
	if err != nil {
		panic(escape{err})
	}
	if thrown := s.engine.Runtime().Try(func() {
		for i, kind := range types.results {
			if len(types.results) == 1 {
				stack[i] = s.encode(kind, result)
			} else {
				stack[i] = s.encode(kind, result.ToObject(s.engine.Runtime()).GetIdx(int64(i)))
			}
		}
	}); thrown != nil {
		panic(escape{thrown})
	}
}

// detachGrown empties the buffer of each memory that has grown, which is how JavaScript learns of it.
func (s *store) detachGrown() {
	for memory, buffer := range s.buffers {
		if int(memory.Size()) != len(buffer.Bytes()) {
			buffer.Detach()
			delete(s.buffers, memory)
		}
	}
}

func (s *store) buffer(p *place) goja.ArrayBuffer {
	memory := p.instance.ExportedMemory(p.name)
	if _, held := s.buffers[memory]; !held {
		data, _ := memory.Read(0, memory.Size()) // all of it is in range
		s.buffers[memory] = s.engine.Runtime().NewArrayBuffer(data)
	}
	return s.buffers[memory]
}

func (s *store) grow(p *place, pages uint32) uint32 {
	before, grown := p.instance.ExportedMemory(p.name).Grow(pages)
	if !grown {
		s.check("RangeError", errors.New("maximum memory size exceeded"))
	}
	s.detachGrown()
	return before
}

func (s *store) newGlobal(name string, mutable bool, value goja.Value) *place {
	const end = 0x0b
	kind := s.typeOf(name)
	definition, bits := []byte{kind, 0}, s.encode(kind, value)
	if mutable {
		definition[1] = 1
	}
	switch kind {
	case wasm.ValueTypeI32:
		definition = appendSigned(append(definition, 0x41), int64(int32(bits)))
	case wasm.ValueTypeI64:
		definition = appendSigned(append(definition, 0x42), int64(bits))
	case wasm.ValueTypeF32:
		definition = binary.LittleEndian.AppendUint32(append(definition, 0x43), uint32(bits))
	case wasm.ValueTypeF64:
		definition = binary.LittleEndian.AppendUint64(append(definition, 0x44), bits)
	default:
		s.check("TypeError", errors.New("a global that JavaScript makes must be a number"))
	}
	return s.hold(globalSection, global, append(definition, end))
}

func appendSigned(data []byte, n int64) []byte {
	for ; n < -64 || n > 63; n >>= 7 {
		data = append(data, byte(n)|0x80)
	}
	return append(data, byte(n)&0x7f)
}

func (s *store) getGlobal(p *place) goja.Value {
	held := p.instance.ExportedGlobal(p.name)
	return s.decode(held.Type(), held.Get())
}

func (s *store) setGlobal(p *place, value goja.Value) {
	held, mutable := p.instance.ExportedGlobal(p.name).(wasm.MutableGlobal)
	if !mutable {
		panic(s.engine.Runtime().NewTypeError("the global is immutable"))
	}
	held.Set(s.encode(held.Type(), value))
}

// tableTools gives size, grow, get and set, and setFunction if the table holds functions.
func (s *store) tableTools(p *place) map[string]goja.Value {
	from := link{module: p.instance.Name(), name: p.name}
	helper, err := s.start(tableTools(from, wasm.ValueTypeExternref))
	holdsFunctions := err != nil
	if holdsFunctions {
		helper, err = s.start(tableTools(from, funcref))
	}
	s.check("LinkError", err)
	tools := map[string]goja.Value{}
	for name := range helper.ExportedFunctionDefinitions() {
		tools[name] = s.callable(func() wasm.Function { return helper.ExportedFunction(name) })
	}
	if holdsFunctions {
		tools["get"] = s.engine.Runtime().ToValue(func(index uint32) goja.Value {
			for _, types := range s.signatures {
				if open := func() wasm.Function { return lookUp(helper, index, types) }; open() != nil {
					return s.callable(open)
				}
			}
			return goja.Null()
		})
		tools["setFunction"] = s.engine.Runtime().ToValue(func(index uint32, callee *place) {
			definition := callee.instance.ExportedFunctionDefinitions()[callee.name]
			types := signature{definition.ParamTypes(), definition.ResultTypes()}
			_, err := s.start(tableSetter(from, index, link{module: callee.instance.Name(), name: callee.name}, types))
			s.check("TypeError", err)
		})
	}
	return tools
}

// lookUp gives nil unless the first table has a function of that type there.
func lookUp(instance wasm.Module, index uint32, types signature) wasm.Function {
	defer func() { _ = recover() }() // wazero panics if the function does not exist
	return tables.LookupFunction(instance, 0, index, types.params, types.results)
}

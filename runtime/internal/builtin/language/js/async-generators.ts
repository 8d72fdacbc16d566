// The prototypes of async generators, which the translation turns into plain functions and objects.
const hidden = (value: unknown): PropertyDescriptor => ({ value, writable: true, configurable: true });

const tag = (value: string): PropertyDescriptor => ({ value, configurable: true });

function AsyncGeneratorFunction(): never {
  throw new SyntaxError("An async generator cannot be made from text");
}

const iteratorPrototype: object = Object.create(Object.prototype, {
  [Symbol.asyncIterator]: hidden(function (this: unknown) {
    return this;
  }),
  [Symbol.asyncDispose]: hidden(async function (this: AsyncIterator<unknown>) {
    await this.return?.();
  }),
});
const generatorPrototype: object = Object.create(iteratorPrototype, { [Symbol.toStringTag]: tag("AsyncGenerator") });
const functionPrototype: object = Object.create(Function.prototype, {
  constructor: hidden(AsyncGeneratorFunction),
  prototype: hidden(generatorPrototype),
  [Symbol.toStringTag]: tag("AsyncGeneratorFunction"),
});
AsyncGeneratorFunction.prototype = functionPrototype;
Object.defineProperty(generatorPrototype, "constructor", hidden(functionPrototype));

export const asyncGenerators = {
  generatorPrototype,
  /** As an argument, a function no longer gets the name of its variable. */
  mark(lowered: () => unknown, name?: string): unknown {
    if (name && !lowered.name) Object.defineProperty(lowered, "name", { value: name });
    lowered.prototype = Object.create(generatorPrototype);
    return Object.setPrototypeOf(lowered, functionPrototype);
  },
};

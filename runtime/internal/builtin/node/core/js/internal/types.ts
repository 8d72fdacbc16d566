/** A value from an extension. Node's functions take many shapes in one position, and check them as they run. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type Any = any;

export type AnyFunction = (this: Any, ...args: Any[]) => Any;

export type Callback = (error?: Error | null, value?: Any) => void;

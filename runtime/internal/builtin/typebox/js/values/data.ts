// Plain data: comparing, copying, and the differences between two values.

// biome-ignore lint/suspicious/noExplicitAny: these functions narrow by schema, which the compiler cannot follow
export type Data = any;
type Edit = { type: "insert" | "update" | "delete"; path: string; value?: Data };

export const isObject = (value: Data): boolean => typeof value === "object" && value !== null;
export const isRecord = (value: Data): boolean => isObject(value) && !Array.isArray(value);

export function Equal(a: Data, b: Data): boolean {
  if (!isObject(a) || !isObject(b)) return a === b;
  const keys = Object.getOwnPropertyNames(a);
  if (Array.isArray(a) !== Array.isArray(b) || keys.length !== Object.getOwnPropertyNames(b).length) return false;
  return keys.every((key) => Object.hasOwn(b, key) && Equal(a[key], b[key]));
}

/** An instance of a class is shared, since its private state could not be copied. */
export function Clone(value: Data): Data {
  if (Array.isArray(value)) return value.map(Clone);
  if (value instanceof Map || value instanceof Set)
    return new (value.constructor as Data)(Array.from(value as Iterable<Data>, Clone));
  if (ArrayBuffer.isView(value) && "slice" in value) return (value.constructor as Data).from(value);
  if (!isObject(value) || ![Object.prototype, null].includes(Object.getPrototypeOf(value))) return value;
  const copy = {};
  for (const key of Reflect.ownKeys(value)) {
    const enumerable = Object.prototype.propertyIsEnumerable.call(value, key);
    Object.defineProperty(copy, key, { value: Clone(value[key]), enumerable, writable: true, configurable: true });
  }
  return copy;
}

const Indices = (pointer: string): string[] =>
  pointer === ""
    ? []
    : pointer
        .replace(/^\//, "")
        .split("/")
        .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

const follow = (root: Data, steps: string[]): Data =>
  steps.reduce((at, step) => (isObject(at) && Object.hasOwn(at, step) ? at[step] : undefined), root);

function change(root: Data, pointer: string, apply: (holder: Data, key: string) => void): Data {
  const steps = Indices(pointer);
  const key = steps.pop();
  const holder = follow(root, steps);
  if (key === undefined || key === "__proto__" || !isObject(holder))
    throw new Error(`The pointer "${pointer}" names no place to change`);
  apply(holder, key);
  return root;
}

/** JSON Pointers (RFC 6901). */
export const Pointer = {
  Indices,
  Get: (root: Data, pointer: string): Data => follow(root, Indices(pointer)),
  Has(root: Data, pointer: string): boolean {
    const steps = Indices(pointer);
    const holder = follow(root, steps.slice(0, -1));
    return steps.length === 0 || (isObject(holder) && Object.hasOwn(holder, steps[steps.length - 1]));
  },
  Set: (root: Data, pointer: string, value: Data): Data =>
    change(root, pointer, (holder, key) => Reflect.set(holder, key, value)),
  Delete: (root: Data, pointer: string): Data =>
    change(root, pointer, (holder, key) =>
      Array.isArray(holder) ? holder.splice(Number(key), 1) : delete holder[key],
    ),
};

function differences(before: Data, after: Data, path: string): Edit[] {
  if (before === after) return [];
  if (!isObject(before) || !isObject(after) || Array.isArray(before) !== Array.isArray(after))
    return [{ type: "update", path, value: after }];
  const at = (key: string) => `${path}/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`;
  const keysOf = (value: Data, other: Data, shared: boolean) =>
    Object.keys(value).filter((key) => Object.hasOwn(other, key) === shared);
  const inserts = keysOf(after, before, false).map(
    (key): Edit => ({ type: "insert", path: at(key), value: after[key] }),
  );
  const updates = keysOf(before, after, true).flatMap((key) => differences(before[key], after[key], at(key)));
  const deletes = keysOf(before, after, false).map((key): Edit => ({ type: "delete", path: at(key) }));
  return Array.isArray(before) ? [...updates, ...inserts, ...deletes.reverse()] : [...inserts, ...updates, ...deletes];
}

export const Diff = (before: Data, after: Data): Edit[] => differences(before, after, "");

export function Patch(value: Data, edits: Edit[]): Data {
  const apply = (root: Data, { type, path, value }: Edit) =>
    type === "delete" ? Pointer.Delete(root, path) : path === "" ? Clone(value) : Pointer.Set(root, path, value);
  return edits.reduce(apply, Clone(value));
}

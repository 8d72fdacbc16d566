type Items = AsyncIterable<unknown> | Iterable<unknown> | ArrayLike<unknown>;

export async function fromAsync(
  items: Items,
  map?: (item: unknown, index: number) => unknown,
  receiver?: unknown,
): Promise<unknown[]> {
  const iterable =
    Symbol.asyncIterator in Object(items) || Symbol.iterator in Object(items)
      ? items
      : Array.from(items as ArrayLike<unknown>);
  const result: unknown[] = [];
  for await (const item of iterable as AsyncIterable<unknown>)
    result.push(map ? await map.call(receiver, item, result.length) : item);
  return result;
}

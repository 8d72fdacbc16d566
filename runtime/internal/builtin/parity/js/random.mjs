// Seeded choices for differential scripts, the same on Node and on the engine.

/** How many times over such a script runs its rounds. Raise it, and record, to search more widely. */
export const EFFORT = 1;

/** @param {number} seed A whole number from 1 to 2 ** 31 - 2. */
export function chooser(seed) {
  let state = seed;
  /** @type {(limit: number) => number} */
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  /** @type {<T>(choices: ArrayLike<T>) => T} */
  const pick = (choices) => choices[below(choices.length)];
  /** @type {<T>(least: number, most: number, make: () => T) => T[]} */
  const some = (least, most, make) => Array.from({ length: least + below(most - least + 1) }, make);
  return { below, pick, some };
}

/** A seeded source of choices, which gives the same ones on every runtime. */
export function seeded(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  const pick = (choices) => choices[below(choices.length)];
  const list = (most, make) => Array.from({ length: below(most + 1) }, make);
  return { below, pick, list, text: (most, pieces) => list(most, () => pick(pieces)).join("") };
}

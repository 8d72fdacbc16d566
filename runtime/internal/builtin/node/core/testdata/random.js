import { chooser } from "../../../parity/js/random.mjs";

/** Seeded choices, with makers of lists and texts. */
export function seeded(seed) {
  const { below, pick, some } = chooser(seed);
  const list = (most, make) => some(0, most, make);
  return { below, pick, list, text: (most, pieces) => list(most, () => pick(pieces)).join("") };
}

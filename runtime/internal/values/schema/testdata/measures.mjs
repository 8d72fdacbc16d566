import { validateToolArguments } from "@earendil-works/pi-ai/compat";
import { Value } from "typebox/value";
import { chooser, EFFORT } from "../../../builtin/parity/js/random.mjs";

/** The verdicts of both validators: that of the typebox module, and that of a tool's arguments. */
function verdicts(schema, v) {
  let accepted = 1;
  try {
    const parameters = { type: "object", properties: { v: schema } };
    validateToolArguments({ name: "t", parameters }, { name: "t", arguments: { v } });
  } catch {
    accepted = 0;
  }
  return `${Number(Value.Check(schema, v))}${accepted}`;
}

const pieces = [
  "e",
  "x",
  "\u0301",
  "\ufe0f",
  "\u200d",
  "\u{1f44d}",
  "\u{1f3fd}",
  "\u{1f1e9}",
  "\u{1f1ea}",
  "\r",
  "\n",
  "\u1100",
];

export default ({ log }) => {
  const { pick } = chooser(5);
  const texts = ["", "e\u0301", "\u{1f44d}\u{1f3fd}"];
  for (let round = 0; round < 200 * EFFORT; round++)
    texts.push(Array.from({ length: 1 + (round % 6) }, () => pick(pieces)).join(""));
  for (const text of texts) {
    const limits = [1, 2, 3, 4].map((maxLength) => verdicts({ type: "string", maxLength }, text));
    log([...text].map((character) => character.codePointAt(0).toString(16)).join("+"), limits.join(" "));
  }
  const numbers = [0, 1, -1, 3, 7, 0.1 + 0.2, 0.3, -0.3, 0.35, 1.005, 4.35, 1e-11, 1e21, 123456789.1];
  for (const multipleOf of [0.1, 0.01, 0.25, 0.3, 1, 2, 3.5, 1e-12]) {
    log(multipleOf, numbers.map((number) => verdicts({ type: "number", multipleOf }, number)).join(" "));
  }
};

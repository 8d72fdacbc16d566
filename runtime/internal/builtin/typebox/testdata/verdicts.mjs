import { Type } from "typebox";
import { Value } from "typebox/value";
import { chooser, EFFORT } from "../../parity/js/random.mjs";
import { build, recipes } from "./lib/recipes.mjs";

export default async ({ log, attempt }) => {
  const { schema, value } = recipes(chooser(27));
  for (let round = 0; round < 150 * EFFORT; round++) {
    const recipe = schema(round % 3);
    const made = build(Type, recipe);
    const values = Array.from({ length: 24 }, (_, i) => value(i % 3));
    log(recipe, values.map((one) => Number(Value.Check(made, one))).join(""));
    // A value that passes, or nearly does, shows more than one of the wrong type.
    const distance = (one) =>
      Value.Errors(made, one).filter((error) => error.instancePath === "" && error.keyword === "type").length;
    const sample = values.findLast((one) => distance(one) === 0) ?? values[0];
    const errors = Value.Errors(made, sample).map(
      (error) => `${error.schemaPath} ${error.instancePath} ${error.message}`,
    );
    log(`  ${JSON.stringify(sample)}`, ...errors);
    for (const operation of ["Convert", "Default", "Clean"]) {
      if (operation === "Default" && /Record.*additionalProperties/.test(recipe)) continue; // the real one can throw
      const changed = JSON.stringify(Value[operation](made, JSON.parse(JSON.stringify(sample))));
      if (changed !== JSON.stringify(sample)) log(`  ${operation} ${changed}`);
    }
    await attempt("  Create", () => Value.Create(made));
  }
};

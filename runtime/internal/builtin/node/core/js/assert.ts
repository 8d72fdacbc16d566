import { AssertionError, type Failure, show } from "./assert/error.ts";
import { coded, invalidType, missingArguments } from "./internal/errors.ts";
import type { Any, AnyFunction } from "./internal/types.ts";
import type { Rules } from "./util/equal.ts";

const deep =
  (rules: Rules) =>
  (actual: unknown, expected: unknown): boolean =>
    require("./util/equal.ts").deepEqual(actual, expected, rules);
const loose = (actual: unknown, expected: unknown): boolean => require("./util/equal.ts").looselySame(actual, expected);

/** The caller's message may be the error to throw. */
function failure(details: Failure, fallback?: string): Error {
  if (details.message instanceof Error) return details.message;
  const error = new AssertionError({ ...details, message: details.message ?? fallback });
  error.generatedMessage = details.message === undefined || details.message === null;
  return error;
}

function ok(...args: unknown[]): void {
  const fallback =
    args.length === 0 ? "No value argument passed to `assert.ok()`" : "The expression evaluated to a falsy value";
  if (!args[0]) throw failure({ actual: args[0], expected: true, operator: "==", message: args[1] }, fallback);
}

const comparison =
  (operator: string, test: AnyFunction, wanted: boolean) =>
  (...args: unknown[]): void => {
    if (args.length < 2) throw missingArguments('The "actual" and "expected" arguments');
    const [actual, expected, message] = args;
    if (test(actual, expected) !== wanted) throw failure({ actual, expected, message, operator });
  };

const matching = (operator: string, wanted: boolean) => (actual: unknown, expected: RegExp, message?: unknown) => {
  if (!(expected instanceof RegExp)) throw invalidType("regexp", "RegExp", expected);
  if (typeof actual === "string" && expected.test(actual) === wanted) return;
  const problem = wanted ? "did not match" : "was expected to not match";
  throw failure(
    { actual, expected, message, operator },
    `The input ${problem} the regular expression ${expected}. Input:\n\n${show(actual)}\n`,
  );
};

/** Whether a thrown value fits a class, a pattern, a validating function or an object of properties. */
function fits(thrown: Any, expected: Any): boolean {
  if (expected instanceof RegExp) return expected.test(String(thrown));
  if (typeof expected === "function") {
    if (expected.prototype && thrown instanceof expected) return true;
    return expected !== Error && !(expected.prototype instanceof Error) && expected.call({}, thrown) === true;
  }
  if (typeof expected !== "object") throw invalidType("error", "function, Error, RegExp or Object", expected);
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
  const hasProperty = (key: string) =>
    (expected[key] instanceof RegExp && typeof thrown[key] === "string" && expected[key].test(thrown[key])) ||
    (key in thrown && deep({})(thrown[key], expected[key]));
  return Object(thrown) === thrown && keys.every(hasProperty);
}

/** What was thrown, if anything was. */
type Outcome = [thrown?: Any];

function expectThrow(operator: string, noun: string, outcome: Outcome, expected?: Any, message?: unknown): void {
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  const details = { actual: outcome[0], expected, operator };
  if (outcome.length === 0) {
    const text = `Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`;
    throw failure({ ...details, message: message instanceof Error ? message : text });
  }
  if (expected && !fits(outcome[0], expected)) {
    throw failure(
      { ...details, message },
      `The ${noun} does not fit ${show(expected)}. It was:\n\n${show(outcome[0])}`,
    );
  }
}

function expectNoThrow(operator: string, noun: string, outcome: Outcome, expected?: Any, message?: unknown): void {
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  if (outcome.length === 0) return;
  const [actual] = outcome;
  if (expected && !fits(actual, expected)) throw actual;
  throw failure({
    actual,
    expected,
    operator,
    message: `Got unwanted ${noun}${message ? `: ${message}` : "."}\nActual message: "${actual?.message}"`,
  });
}

function outcomeOf(run: unknown): Outcome {
  if (typeof run !== "function") throw invalidType("fn", "function", run);
  try {
    run();
    return [];
  } catch (thrown) {
    return [thrown];
  }
}

function settlementOf(given: Any): Promise<Outcome> {
  const promise = typeof given === "function" ? given() : given;
  if (typeof promise?.then === "function") {
    return promise.then(
      () => [],
      (thrown: unknown) => [thrown],
    );
  }
  if (typeof given !== "function") throw invalidType("promiseFn", "function or Promise", given);
  throw coded("ERR_INVALID_RETURN_VALUE", 'Expected a promise to be returned from the "promiseFn" function', TypeError);
}

const shared = {
  AssertionError,
  ok,
  strictEqual: comparison("strictEqual", Object.is, true),
  notStrictEqual: comparison("notStrictEqual", Object.is, false),
  deepStrictEqual: comparison("deepStrictEqual", deep({}), true),
  notDeepStrictEqual: comparison("notDeepStrictEqual", deep({}), false),
  partialDeepStrictEqual: comparison("partialDeepStrictEqual", deep({ partial: true }), true),
  match: matching("match", true),
  doesNotMatch: matching("doesNotMatch", false),
  throws: (run: unknown, ...rest: unknown[]) => expectThrow("throws", "exception", outcomeOf(run), ...rest),
  doesNotThrow: (run: unknown, ...rest: unknown[]) =>
    expectNoThrow("doesNotThrow", "exception", outcomeOf(run), ...rest),
  rejects: async (run: unknown, ...rest: unknown[]) =>
    expectThrow("rejects", "rejection", await settlementOf(run), ...rest),
  doesNotReject: async (run: unknown, ...rest: unknown[]) =>
    expectNoThrow("doesNotReject", "rejection", await settlementOf(run), ...rest),
  fail(message?: unknown): never {
    throw failure({ message, operator: "fail" }, "Failed");
  },
  ifError(actual: Any): void {
    if (actual === undefined || actual === null) return;
    throw failure({
      actual,
      expected: null,
      operator: "ifError",
      message: `ifError got unwanted exception: ${actual.message || show(actual)}`,
    });
  },
};

const strict: Any = Object.assign((...args: unknown[]) => ok(...args), shared, {
  equal: shared.strictEqual,
  notEqual: shared.notStrictEqual,
  deepEqual: shared.deepStrictEqual,
  notDeepEqual: shared.notDeepStrictEqual,
});
strict.strict = strict;

export default Object.assign(ok, shared, {
  strict,
  equal: comparison("==", loose, true),
  notEqual: comparison("!=", loose, false),
  deepEqual: comparison("deepEqual", deep({ loose: true }), true),
  notDeepEqual: comparison("notDeepEqual", deep({ loose: true }), false),
});

import { inspect, types } from "node:util";

async function* declared(é = "é") {
  yield é;
}
const assigned = async function* () {};

class Base {
  get first() {
    return 1;
  }
  async *items(from) {
    yield from;
  }
}
class Derived extends Base {
  async *items() {
    yield super.first;
    yield* super.items(2);
  }
}

export default async ({ log }) => {
  const AsyncGeneratorFunction = Object.getPrototypeOf(async function* () {}).constructor;
  const holder = { value: async function* named() {}, list: [null ?? async function* () {}] };
  for (const made of [declared, assigned, holder.value, holder.list[0], () => {}, function* () {}]) {
    log("function", made.name, made.constructor.name, made instanceof AsyncGeneratorFunction, made instanceof Function);
    log(
      "kind",
      Object.prototype.toString.call(made),
      types.isGeneratorFunction(made),
      types.isAsyncFunction(made),
      inspect(made),
    );
  }
  log("at once", async function* () {}.constructor.name, await (async function* () {})().next());
  log("the tag is fixed", Reflect.set(declared, Symbol.toStringTag, undefined));
  const literal = {
    async *method() {
      yield 3;
    },
  };
  for (const made of [declared(), literal.method(), new Base().items(4)]) {
    log("object", `${made}`, types.isGeneratorObject(made), await made.next());
    await made[Symbol.asyncDispose]();
    log("disposed", await made.next());
  }
  log("super", await Array.fromAsync(new Derived().items()));
};

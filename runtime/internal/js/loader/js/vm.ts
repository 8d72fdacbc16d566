// Code in the one context there is. Another would need a second set of built-ins, and is refused.
import { compileScript, withhold } from "native:loader";

type Options = string | { filename?: string };

const refusing = (member: string) => (): never => withhold("node:vm", member);

export class Script {
  readonly runInThisContext: () => unknown;
  readonly runInContext = refusing("Script.runInContext");
  readonly runInNewContext = refusing("Script.runInNewContext");

  constructor(code: string, options?: Options) {
    this.runInThisContext = compileScript(
      (typeof options === "string" ? options : options?.filename) ?? "evalmachine.<anonymous>",
      `${code}`,
    );
  }
}

export const runInThisContext = (code: string, options?: Options): unknown =>
  new Script(code, options).runInThisContext();
export const compileFunction = (code: string, parameters: string[] = []): unknown => new Function(...parameters, code);
export const isContext = (): boolean => false;
export const createContext = refusing("createContext");
export const runInContext = refusing("runInContext");
export const runInNewContext = refusing("runInNewContext");

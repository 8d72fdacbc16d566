declare module "native:language" {
  export type Frame = [name: string, file: string, line: number, column: number];
  /** The calls of JavaScript functions, innermost first. */
  export function frames(): Frame[];
  /** Gives a function that gives target for as long as something else holds it. */
  export function weaken<T extends object>(target: T): () => T | undefined;
  /** Blocks the loop. */
  export function sleep(milliseconds: number): void;
}

/** The loop itself. Callbacks run in the scope of the code that scheduled them. */
declare module "native:loop" {
  /** Runs callback once, and returns the function that calls it off. */
  export function after(milliseconds: number, callback: () => void): () => void;
  export function immediate(callback: () => void): void;
  export function nextTick(callback: () => void): void;
  /** A value that follows awaits and timers, for AsyncLocalStorage. Null until one is set. */
  export function getStore(): unknown;
  export function setStore(store: unknown): void;
  /** Turns a thrown value that nobody can catch into a diagnostic. */
  export function report(thrown: unknown): void;
}

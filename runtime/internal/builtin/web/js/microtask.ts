import { report } from "native:loop";
import { wrongType } from "./idl.ts";

const resolved = Promise.resolve();

export function queueMicrotask(callback: () => void): void {
  if (typeof callback !== "function") throw wrongType("callback", "of type function");
  resolved.then(() => {
    try {
      callback();
    } catch (error) {
      report(error);
    }
  });
}

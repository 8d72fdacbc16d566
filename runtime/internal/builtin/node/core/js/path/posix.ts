import { isWindows } from "native:core/host";
import { pathFunctions } from "./functions.ts";

const same = (text: string) => text;

export default pathFunctions({
  sep: "/",
  delimiter: ":",
  unify: same,
  fold: same,
  rootOf: (path) => ({ device: "", absolute: path[0] === "/", length: path[0] === "/" ? 1 : 0 }),
  concatenate: (parts) => parts.join("/"),
  cwd: () =>
    isWindows
      ? process
          .cwd()
          .replaceAll("\\", "/")
          .replace(/^[^/]*/, "")
      : process.cwd(),
  namespaced: () => undefined,
});

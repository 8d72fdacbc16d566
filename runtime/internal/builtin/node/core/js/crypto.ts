// The other exports are loaded from the files that the spec lists as this module's sources.
import { withLazy } from "./internal/lazy.ts";

export default withLazy(
  { getRandomValues: (array: Uint8Array<ArrayBuffer>) => crypto.getRandomValues(array), getFips: () => 0 },
  { webcrypto: () => crypto, subtle: () => crypto.subtle },
);

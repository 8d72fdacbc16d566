import { processors } from "native:web/host";

export const navigator = Object.freeze({
  hardwareConcurrency: processors,
  language: "en-US",
  languages: Object.freeze(["en-US"]),
  platform:
    { darwin: "MacIntel", win32: "Win32" }[process.platform as string] ??
    `Linux ${process.arch === "x64" ? "x86_64" : process.arch}`,
  // Libraries read this to learn which APIs they have.
  userAgent: `Node.js/${Number.parseInt(process.versions.node, 10)}`,
});

// node:url. Most importers want only fileURLToPath, so the classes and the legacy API load when they are read.
import { windows } from "native:web/host";
import { type Parts, parse, toUnicode } from "native:web/url";
import { typeError, wrongType } from "./idl.ts";

type Platform = { windows?: boolean };
const legacy = () => require("./legacy-url.ts") as typeof import("./legacy-url.ts");

const domainToASCII = (domain: string): string => parse(`ws://${domain}`)?.hostname ?? "";
const domainToUnicode = (domain: string): string => toUnicode(domainToASCII(domain));

function fileURLToPath(url: string | URL, options?: Platform): string {
  const parts: Parts = typeof url === "string" ? (parse(url) ?? new URL(url)) : url;
  if (!parts?.href) throw wrongType("path", "of type string or an instance of URL");
  if (parts.protocol !== "file:") throw typeError("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  const forWindows = options?.windows ?? windows;
  if (!forWindows && parts.hostname)
    throw typeError("ERR_INVALID_FILE_URL_HOST", 'File URL host must be "localhost" or empty');
  const badPath = (rule: string) => typeError("ERR_INVALID_FILE_URL_PATH", `File URL path must ${rule}`);
  if ((forWindows ? /%2f|%5c/i : /%2f/i).test(parts.pathname)) throw badPath("not include encoded separators");
  const path = decodeURIComponent(parts.pathname);
  if (!forWindows) return path;
  if (parts.hostname) return `\\\\${toUnicode(parts.hostname)}${path.replaceAll("/", "\\")}`;
  if (!/^\/[a-z]:/i.test(path)) throw badPath("be absolute");
  return path.slice(1).replaceAll("/", "\\");
}

function pathToFileURL(path: string, options?: Platform): URL {
  if (typeof path !== "string") throw wrongType("path", "of type string");
  const forWindows = options?.windows ?? windows;
  const paths = (require("node:path") as typeof import("node:path"))[forWindows ? "win32" : "posix"];
  let resolved = paths.resolve(path).replaceAll(paths.sep, "/");
  if ((path.endsWith("/") || path.endsWith(paths.sep)) && !resolved.endsWith("/")) resolved += "/";
  const escaped = resolved.replace(
    /[%\\\t\n\r ?#[\]|~]/g,
    (c) => `%${c.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );
  return new URL(escaped.startsWith("//") ? `file:${escaped}` : `file:///${escaped.replace(/^\//, "")}`);
}

function urlToHttpOptions(url: URL): object {
  const { protocol, hostname, hash, search, pathname, href, port, username, password } = url;
  return {
    ...url,
    ...{
      protocol,
      hostname: hostname.replace(/^\[(.*)\]$/, "$1"),
      hash,
      search,
      pathname,
      path: pathname + search,
      href,
    },
    ...(port !== "" && { port: Number(port) }),
    ...((username || password) && { auth: `${decodeURIComponent(username)}:${decodeURIComponent(password)}` }),
  };
}

export default {
  domainToASCII,
  domainToUnicode,
  fileURLToPath,
  pathToFileURL,
  urlToHttpOptions,
  get URL() {
    return URL;
  },
  get URLSearchParams() {
    return URLSearchParams;
  },
  get Url() {
    return legacy().Url;
  },
  get parse() {
    return legacy().parse;
  },
  get format() {
    return legacy().format;
  },
  get resolve() {
    return legacy().resolve;
  },
};

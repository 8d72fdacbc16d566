// url.parse, url.format and url.resolve, which predate the URL standard and differ from it.
import { parse as parseStandard, toUnicode } from "native:web/url";
import { typeError, wrongType } from "./idl.ts";

const querystring = () => require("node:querystring") as typeof import("node:querystring");
const slashed = /^(https?|wss?|ftp|gopher|file):$/;

export class Url {
  protocol: string | null = null;
  slashes: boolean | null = null;
  auth: string | null = null;
  host: string | null = null;
  port: string | null = null;
  hostname: string | null = null;
  hash: string | null = null;
  search: string | null = null;
  query: string | object | null = null;
  pathname: string | null = null;
  path: string | null = null;
  href: string | null = null;

  format(): string {
    return format(this);
  }

  resolve(relative: string): string {
    return resolve(format(this), relative);
  }
}

function readAuthority(url: Url, authority: string): void {
  const at = authority.lastIndexOf("@");
  if (at >= 0) url.auth = decodeURIComponent(authority.slice(0, at));
  const [, name, port] = /^(.*?)(?::(\d*))?$/s.exec(authority.slice(at + 1)) as string[];
  const hostname = /^[ -~]*$/.test(name) ? name.toLowerCase() : parseStandard(`ws://${name}`)?.hostname;
  if (hostname === undefined) throw typeError("ERR_INVALID_URL", "Invalid URL");
  url.host = port ? `${hostname}:${port}` : hostname;
  url.port = port || null;
  url.hostname = hostname.replace(/^\[(.*)\]$/, "$1");
}

export function parse(input: string | Url, parseQuery = false, slashesDenoteHost = false): Url {
  if (input instanceof Url) return input;
  if (typeof input !== "string") throw wrongType("url", "of type string");
  const url = new Url();
  let rest = input.trim().replace(/^[^?#]*/, (path) => path.replaceAll("\\", "/"));
  url.protocol = /^[a-z0-9.+-]+:/i.exec(rest)?.[0].toLowerCase() ?? null;
  rest = rest.slice(url.protocol?.length);
  const isScript = url.protocol === "javascript:";
  if (!isScript && rest.startsWith("//") && (url.protocol || slashesDenoteHost || /^\/\/[^@/]+@[^@/]+/.test(rest))) {
    url.slashes = true;
    rest = rest.slice(2);
  }
  if (url.slashes || (url.protocol && !isScript && !slashed.test(url.protocol))) {
    const [authority] = /^(?:[^/?#]*@)?[^/?#\s"%';<>^`{|}]*/.exec(rest) as string[];
    readAuthority(url, authority);
    rest = rest.slice(authority.length);
  }
  if (!isScript) rest = rest.replace(/[\t\n\r "'<>\\^`{|}]/g, (c) => (c === "'" ? "%27" : encodeURIComponent(c)));
  const [, pathname, search = null, hash = null] = /^([^?#]*)(\?[^#]*)?(#.*)?$/s.exec(rest) as string[];
  url.hash = hash;
  url.search = search;
  url.query = parseQuery ? querystring().parse(search?.slice(1) ?? "") : (search?.slice(1) ?? null);
  url.pathname = pathname || (url.hostname && slashed.test(`${url.protocol}`) ? "/" : null);
  url.path = (url.pathname ?? "") + (search ?? "") || null;
  url.href = format(url);
  return url;
}

type FormatOptions = { auth?: boolean; fragment?: boolean; search?: boolean; unicode?: boolean };

function formatStandard(
  original: URL,
  { auth = true, fragment = true, search = true, unicode = false }: FormatOptions,
): string {
  const url = Object.assign(
    new URL(original),
    !auth && { username: "", password: "" },
    !fragment && { hash: "" },
    !search && { search: "" },
  );
  return unicode ? url.href.replace(url.hostname, toUnicode(url.hostname)) : url.href;
}

const prefixed = (mark: string, text: string | null | undefined): string =>
  text && !text.startsWith(mark) ? mark + text : (text ?? "");

export function format(input: string | URL | Partial<Url>, options: FormatOptions = {}): string {
  if (input instanceof URL) return formatStandard(input, options);
  const url = typeof input === "string" ? parse(input) : input;
  if (typeof url !== "object" || url === null) throw wrongType("urlObject", "of type object or string");
  const protocol = url.protocol ? url.protocol.replace(/:?$/, ":") : "";
  const hostname = url.hostname && /^[^[].*:|^:/.test(url.hostname) ? `[${url.hostname}]` : url.hostname;
  let host = url.host || (hostname ? hostname + (url.port ? `:${url.port}` : "") : "");
  if (host && url.auth) host = `${encodeURIComponent(url.auth).replaceAll("%3A", ":")}@${host}`;
  let pathname = (url.pathname ?? "").replace(/[#?]/g, encodeURIComponent);
  if (url.slashes || (host && slashed.test(protocol))) [host, pathname] = [`//${host}`, prefixed("/", pathname)];
  else if (protocol === "file:") host = "//";
  const query = url.query && typeof url.query === "object" ? querystring().stringify({ ...url.query }) : "";
  return (
    protocol + host + pathname + prefixed("?", url.search || query).replaceAll("#", "%23") + prefixed("#", url.hash)
  );
}

export function resolve(from: string, to: string): string {
  if (URL.canParse(to)) return format(to);
  if (URL.canParse(to, from)) return new URL(to, from).href;
  // The standard resolves only against a whole URL, so a path borrows one.
  const { href, host } = new URL(to, new URL(from, "x://base/"));
  if (host !== "base") return href.slice("x:".length);
  return href.slice((from.startsWith("/") || to.startsWith("/") ? "x://base" : "x://base/").length);
}

import { showAs, tag } from "../idl.ts";
import { Body, Content, contentOf } from "./body.ts";
import { Headers, isToken } from "./headers.ts";

/** The options that a request only keeps, with their defaults. */
const kept = {
  ...{ cache: "default", credentials: "same-origin", integrity: "", keepalive: false, mode: "cors" },
  ...{ redirect: "follow", referrer: "about:client", referrerPolicy: "" },
};

export type Init = Partial<typeof kept> & {
  method?: string;
  headers?: unknown;
  body?: unknown;
  signal?: AbortSignal | null;
  duplex?: string;
};

function addressOf(input: unknown): string {
  let url: URL;
  try {
    url = new URL(`${input}`);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${input}`, { cause });
  }
  if (url.username || url.password)
    throw new TypeError("Request cannot be constructed from a URL that includes credentials");
  return url.href;
}

function methodOf(method: string): string {
  if (!isToken(method) || /^(connect|trace|track)$/i.test(method))
    throw new TypeError(`'${method}' is not a supported HTTP method.`);
  return /^(delete|get|head|options|post|put)$/i.test(method) ? method.toUpperCase() : method;
}

export class Request extends Body {
  readonly #url: string;
  readonly #method: string;
  readonly #options: typeof kept;
  #signal: AbortSignal | undefined;

  constructor(input: unknown, given?: Init | null) {
    const [base, init] = [input instanceof Request ? input : undefined, given ?? {}];
    const url = base?.url ?? addressOf(input);
    const method = methodOf(`${init.method ?? base?.method ?? "GET"}`);
    const [own, type] = init.body instanceof Content ? [init.body] : Content.of(init.body);
    const inherited = base && contentOf(base);
    if ((own || inherited) && (method === "GET" || method === "HEAD"))
      throw new TypeError("Request with GET/HEAD method cannot have body.");
    if (own && !own.bytes && !init.duplex)
      throw new TypeError("RequestInit: duplex option is required when sending a body.");
    if (init.signal != null && typeof init.signal.aborted !== "boolean")
      throw new TypeError("RequestInit: signal must be an AbortSignal.");
    if (!["follow", "manual", "error", undefined].includes(init.redirect))
      throw new TypeError(`RequestInit: ${init.redirect} is no redirect mode.`);
    super(new Headers(init.headers ?? base?.headers), own ?? inherited?.take() ?? null, type);
    this.#url = url;
    this.#method = method;
    this.#signal = init.signal === undefined ? (base ? base.#signal : undefined) : (init.signal ?? undefined);
    const names = Object.keys(kept) as (keyof typeof kept)[];
    this.#options = Object.fromEntries(
      names.map((name) => [name, init[name] ?? (base ? base.#options : kept)[name]]),
    ) as typeof kept;
  }

  static {
    for (const name of Object.keys(kept) as (keyof typeof kept)[]) {
      Object.defineProperty(Request.prototype, name, {
        configurable: true,
        get(this: Request) {
          return this.#options[name];
        },
      });
    }
  }

  declare readonly redirect: string;

  get url(): string {
    return this.#url;
  }
  get method(): string {
    return this.#method;
  }
  get duplex(): string {
    return "half";
  }

  get signal(): AbortSignal {
    this.#signal ??= new AbortController().signal;
    return this.#signal;
  }

  clone(): Request {
    return new Request(this, { body: contentOf(this)?.clone(), duplex: "half" });
  }
}

tag(Request);
showAs(Request, ["method", "url", "headers", "redirect", "signal"]);

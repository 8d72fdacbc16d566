import { showAs, tag } from "../idl.ts";
import { Body, Content, contentOf } from "./body.ts";
import { freeze, Headers } from "./headers.ts";

type Init = { status?: number; statusText?: string; headers?: unknown };
type Facts = { status: number; statusText: string; type: string; url: string; redirected: boolean };

export const hasNoBody = (status: number): boolean => [101, 103, 204, 205, 304].includes(status);
export const isRedirect = (status: number): boolean => [301, 302, 303, 307, 308].includes(status);

/** Makes a response as the network gave it: of any status, and with headers that cannot be changed. */
export let received: (content: Content | null, headers: unknown, facts: Partial<Facts>) => Response;

export class Response extends Body {
  readonly #facts: Facts;

  constructor(body?: unknown, init?: Init | null) {
    const status = Number(init?.status ?? 200);
    if (!(status >= 200 && status <= 599))
      throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    const [content, type] = body instanceof Content ? [body] : Content.of(body);
    if (content && hasNoBody(status))
      throw new TypeError(`Response constructor: Invalid response status code ${status}`);
    super(new Headers(init?.headers), content, type);
    this.#facts = { status, statusText: `${init?.statusText ?? ""}`, type: "default", url: "", redirected: false };
  }

  static {
    received = (content, headers, facts) => {
      const response = new Response(content, { headers });
      Object.assign(response.#facts, facts);
      freeze(response.headers);
      return response;
    };
  }

  static json(data: unknown, init?: Init): Response {
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError("Value is not JSON serializable");
    return new Response(new Blob([text], { type: "application/json" }), init);
  }

  static error(): Response {
    return received(null, {}, { status: 0, type: "error" });
  }

  static redirect(url: string | URL, status = 302): Response {
    if (!isRedirect(status)) throw new RangeError(`Invalid status code ${status}`);
    return received(null, { location: new URL(url).href }, { status });
  }

  get status(): number {
    return this.#facts.status;
  }
  get statusText(): string {
    return this.#facts.statusText;
  }
  get ok(): boolean {
    return this.status >= 200 && this.status <= 299;
  }
  get type(): string {
    return this.#facts.type;
  }
  get url(): string {
    return this.#facts.url;
  }
  get redirected(): boolean {
    return this.#facts.redirected;
  }

  clone(): Response {
    const copy = new Response(contentOf(this)?.clone(), { headers: this.headers });
    Object.assign(copy.#facts, this.#facts);
    return copy;
  }
}

tag(Response);
showAs(Response, ["status", "statusText", "headers", "body", "bodyUsed", "ok", "redirected", "type", "url"]);

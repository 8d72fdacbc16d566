// JSON-RPC 2.0 on standard input and output, one message a line. Both sides send requests.
import { createInterface } from "node:readline";

// biome-ignore lint/suspicious/noExplicitAny: the wire's schema describes these values, and they only pass through
export type Json = any;

/** An error with one of the wire's codes. */
export class WireError extends Error {
  code?: string;
  constructor(code: string | undefined, message: string) {
    super(message);
    this.code = code;
  }
}

// What extensions print must not reach the wire.
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

const send = (message: object): void => void write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

const waiting = new Map<number, PromiseWithResolvers<Json>>();
let lastId = 0;

/** Sends a request to the host. */
export function ask(method: string, params: object): Promise<Json> {
  const answer = Promise.withResolvers<Json>();
  waiting.set(++lastId, answer);
  send({ id: lastId, method, params });
  return answer.promise;
}

/** Answers the host's requests, any number at once, until the input ends. */
export async function listen(handle: (method: string, params: Json) => Promise<unknown>): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    if (!line.trim()) continue;
    const { id, method, params, result, error } = JSON.parse(line);
    if (method) {
      handle(method, params)
        .then((value) => send({ id, result: value ?? {} }))
        .catch(({ code, message }) =>
          send({ id, error: { code: code === "UNKNOWN_METHOD" ? -32601 : -32000, message, data: { code } } }),
        );
    } else {
      if (error) waiting.get(id)?.reject(new WireError(error.data?.code, error.message));
      else waiting.get(id)?.resolve(result);
      waiting.delete(id);
    }
  }
}

import { once } from "node:events";
import net from "node:net";

export const host = "127.0.0.1";

/** Starts server on a free port of the loopback address, and gives the port. */
export async function serve(server) {
  await once(server.listen(0, host), "listening");
  return server.address().port;
}

export async function text(stream) {
  let all = "";
  for await (const chunk of stream.setEncoding("utf8")) all += chunk;
  return all;
}

/** Gives the named events of emitter, with their arguments that are not objects, once it closes. */
export const events = (emitter, ...names) =>
  new Promise((resolve) => {
    const seen = [];
    const note = (name, args) =>
      seen.push([name, ...args.filter((each) => typeof each !== "object" || each instanceof Error)]);
    for (const name of [...names, "error", "close"]) emitter.on(name, (...args) => note(name, args));
    emitter.on("close", () => resolve(seen));
  });

/** Sends bytes, and gives all that comes back before the server closes. */
export async function raw(port, request) {
  const socket = net.connect(port, host);
  socket.write(request, "latin1");
  return (await text(socket)).replace(/Date: \w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT/g, "Date: now");
}

/** Gives a response's status, headers and body. */
export const answer = (request) =>
  new Promise((resolve, reject) => {
    request.on("error", reject).on("response", (response) => {
      const { date, ...headers } = response.headers;
      text(response).then((body) => resolve([response.statusCode, headers, body]), reject);
    });
  });

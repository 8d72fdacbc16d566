import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import tls from "node:tls";
import { answer, host, serve } from "../helpers.js";

const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
let port;

const tasks = {
  /** Leaves a socket in every state. */
  async leaveOpen() {
    const { good } = JSON.parse(process.env.PARITY_CERTIFICATES);
    const silent = await serve(net.createServer());
    const secure = await serve(tls.createServer(good));
    const web = await serve(http.createServer((request, response) => request.url === "/done" && response.end()));
    await once(net.createServer().listen("left.sock"), "listening");
    const stuck = net.connect(silent, host);
    await once(stuck, "connect");
    stuck.write(Buffer.alloc(20_000_000));
    await once(tls.connect({ host, port: silent }), "connect");
    await once(tls.connect({ host, port: secure, rejectUnauthorized: false }), "secureConnect");
    await once(http.get({ host, port: web }), "finish");
    await answer(http.get({ host, port: web, path: "/done" }));
    net.connect(silent, host);
    return silent;
  },

  async listen() {
    const server = http.createServer((request, response) => {
      if (request.url === "/throw") throw new Error("in the handler");
      response.end();
    });
    port = await serve(server);
  },

  async getMany(count) {
    for (let i = 0; i < count; i++) await answer(http.get({ host, port, agent }));
  },

  /** Throws where the response arrives, which shows the invocation that the callback runs in. */
  get(path) {
    const request = http.get({ host, port, path, agent });
    return new Promise((resolve) => {
      request.on("error", (error) => resolve(error.code));
      request.on("response", (response) => {
        response.resume().on("close", () => resolve(request.reusedSocket));
        process.nextTick(() => {
          throw new Error("in the response");
        });
      });
    });
  },
};

export default (name, ...args) => tasks[name](...args);

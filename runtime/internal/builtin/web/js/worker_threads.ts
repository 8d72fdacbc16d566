// What the main thread has. There is no other.
import { withhold } from "native:loader";

export { BroadcastChannel, MessageChannel, MessagePort, receiveMessageOnPort } from "./channel.ts";
export { markAsUncloneable } from "./clone.ts";

export const isMainThread = true;
export const threadId = 0;
export const parentPort = null;
export const workerData = null;

export class Worker {
  constructor() {
    withhold("node:worker_threads", "Worker");
  }
}

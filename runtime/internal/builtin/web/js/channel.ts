import { immediate } from "native:loop";
import { Event } from "./event.ts";
import { internal, requireInternal, tag } from "./idl.ts";
import { defineHandlers, EventTarget, hasListeners } from "./target.ts";

export class MessageEvent extends Event {
  readonly data: unknown;
  readonly origin: string;
  readonly lastEventId: string;
  readonly ports: unknown[];
  readonly source = null;

  constructor(
    type: string,
    init: { data?: unknown; origin?: string; lastEventId?: string; ports?: unknown[]; cancelable?: boolean } = {},
  ) {
    super(type, init);
    this.data = init.data === undefined ? null : init.data;
    this.origin = init.origin ?? "";
    this.lastEventId = init.lastEventId ?? "";
    this.ports = init.ports ?? [];
  }
}

type Listener = (value: unknown) => void;

export let receiveMessageOnPort: (port: MessagePort) => { message: unknown } | undefined;

/** Both ends are on the one thread. As in Node, a port also takes listeners of bare values, by on. */
export class MessagePort extends EventTarget {
  #other: MessagePort | undefined;
  readonly #inbox: unknown[] = [];
  readonly #wrappers = new WeakMap<Listener, (event: Event) => void>();

  constructor(key?: symbol, other?: MessagePort) {
    requireInternal(key);
    super();
    this.#other = other;
    if (other) other.#other = this;
  }

  static {
    receiveMessageOnPort = (port) => (port.#inbox.length > 0 ? { message: port.#inbox.shift() } : undefined);
  }

  postMessage(value: unknown, transfer?: object[] | { transfer?: object[] }): void {
    const copy = structuredClone(value, (Array.isArray(transfer) ? { transfer } : transfer) as object);
    if (!this.#other) return;
    this.#other.#inbox.push(copy);
    this.#other.start();
  }

  start(): void {
    immediate(() => {
      while (this.#inbox.length > 0 && hasListeners(this, "message"))
        this.dispatchEvent(new MessageEvent("message", { data: this.#inbox.shift() }));
    });
  }

  close(): void {
    for (const port of this.#other ? [this, this.#other] : []) {
      port.#other = undefined;
      immediate(() => port.dispatchEvent(new Event("close")));
    }
  }

  override addEventListener(...args: Parameters<EventTarget["addEventListener"]>): void {
    super.addEventListener(...args);
    if (this.#inbox.length > 0) this.start();
  }

  on(type: string, listener: Listener, options?: { once: boolean }): this {
    if (!this.#wrappers.has(listener)) this.#wrappers.set(listener, (event) => listener((event as MessageEvent).data));
    this.addEventListener(type, this.#wrappers.get(listener) ?? null, options);
    return this;
  }

  once(type: string, listener: Listener): this {
    return this.on(type, listener, { once: true });
  }

  off(type: string, listener: Listener): this {
    this.removeEventListener(type, this.#wrappers.get(listener) ?? null);
    return this;
  }

  removeListener(type: string, listener: Listener): this {
    return this.off(type, listener);
  }

  /** Nothing keeps the host running, so there is nothing for these to change. */
  ref(): void {}
  unref(): void {}
}

export class MessageChannel {
  readonly port1 = new MessagePort(internal);
  readonly port2 = new MessagePort(internal, this.port1);
}

const broadcasters = new Set<BroadcastChannel>();

export class BroadcastChannel extends EventTarget {
  readonly name: string;

  constructor(name: string) {
    super();
    this.name = `${name}`;
    broadcasters.add(this);
  }

  postMessage(value: unknown): void {
    if (!broadcasters.has(this)) throw new DOMException("BroadcastChannel is closed.", "InvalidStateError");
    for (const channel of broadcasters) {
      if (channel === this || channel.name !== this.name) continue;
      const event = new MessageEvent("message", { data: structuredClone(value) });
      immediate(() => broadcasters.has(channel) && channel.dispatchEvent(event));
    }
  }

  close(): void {
    broadcasters.delete(this);
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

defineHandlers(MessagePort.prototype, "message", "messageerror");
defineHandlers(BroadcastChannel.prototype, "message", "messageerror");
tag(MessageEvent, MessagePort, MessageChannel, BroadcastChannel);

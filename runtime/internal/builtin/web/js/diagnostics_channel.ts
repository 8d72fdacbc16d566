import { report } from "native:loop";
import { wrongType } from "./idl.ts";

type Name = string | symbol;
type Subscriber = (message: unknown, name: Name) => void;
type Work = (...args: unknown[]) => unknown;
type Context = { result?: unknown; error?: unknown };

export class Channel {
  #subscribers: Subscriber[] = [];

  constructor(readonly name: Name) {}

  get hasSubscribers(): boolean {
    return this.#subscribers.length > 0;
  }

  subscribe(subscriber: Subscriber): void {
    if (typeof subscriber !== "function") throw wrongType("subscription", "of type function");
    this.#subscribers = [...this.#subscribers, subscriber];
  }

  unsubscribe(subscriber: Subscriber): boolean {
    const index = this.#subscribers.indexOf(subscriber);
    if (index >= 0) this.#subscribers = this.#subscribers.toSpliced(index, 1);
    return index >= 0;
  }

  publish(message: unknown): void {
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(message, this.name);
      } catch (error) {
        report(error);
      }
    }
  }

  runStores(message: unknown, work: Work, receiver?: unknown, ...args: unknown[]): unknown {
    this.publish(message);
    return work.apply(receiver, args);
  }
}

const channels = new Map<Name, Channel>();

export function channel(name: Name): Channel {
  if (!channels.has(name)) channels.set(name, new Channel(name));
  return channels.get(name) as Channel;
}

export const hasSubscribers = (name: Name): boolean => channels.get(name)?.hasSubscribers ?? false;
export const subscribe = (name: Name, subscriber: Subscriber): void => channel(name).subscribe(subscriber);
export const unsubscribe = (name: Name, subscriber: Subscriber): boolean => channel(name).unsubscribe(subscriber);

const stages = ["start", "end", "asyncStart", "asyncEnd", "error"] as const;
type Stages<T> = Record<(typeof stages)[number], T>;

export function tracingChannel(name: string | Stages<Channel>): object {
  const each =
    typeof name === "string"
      ? (Object.fromEntries(stages.map((stage) => [stage, channel(`tracing:${name}:${stage}`)])) as Stages<Channel>)
      : name;

  function fail(context: Context, error: unknown): never {
    each.error.publish(Object.assign(context, { error }));
    throw error;
  }

  function trace(context: Context, work: () => unknown): unknown {
    each.start.publish(context);
    try {
      return work();
    } catch (error) {
      return fail(context, error);
    } finally {
      each.end.publish(context);
    }
  }

  const keep = (context: Context, result: unknown): unknown => Object.assign(context, { result }).result;

  return {
    ...each,
    get hasSubscribers(): boolean {
      return stages.some((stage) => each[stage].hasSubscribers);
    },
    subscribe(subscribers: Partial<Stages<Subscriber>>): void {
      for (const stage of stages) if (subscribers[stage]) each[stage].subscribe(subscribers[stage]);
    },
    unsubscribe: (subscribers: Partial<Stages<Subscriber>>): boolean =>
      stages.map((stage) => !subscribers[stage] || each[stage].unsubscribe(subscribers[stage])).every(Boolean),
    traceSync: (work: Work, context: Context = {}, receiver?: unknown, ...args: unknown[]) =>
      trace(context, () => keep(context, work.apply(receiver, args))),
    tracePromise: (work: Work, context: Context = {}, receiver?: unknown, ...args: unknown[]) =>
      Promise.resolve(trace(context, () => work.apply(receiver, args)))
        .then(keep.bind(null, context), fail.bind(null, context))
        .finally(() => {
          each.asyncStart.publish(context);
          each.asyncEnd.publish(context);
        }),
  };
}

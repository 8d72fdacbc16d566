// What the runtime does in JavaScript, because it is about objects that must stay there.

type Send = (text: string, id: string, signal: AbortSignal) => unknown;
type Delivery = Send | { send: Send };
type Deliveries = Map<string, Delivery> | Record<string, Delivery>;

/**
 * Gives a deeply frozen view of the properties of sources. They are read on demand,
 * because reading an inert one is a diagnostic.
 */
export function frozen(...sources: Record<string, unknown>[]): object {
  const view = {};
  for (const source of sources) {
    for (const key of Object.keys(source)) {
      let child: object | undefined;
      const get = (): unknown => {
        if (child) return child;
        const value = source[key];
        if (typeof value !== "object" || value === null || key === "signal") return value;
        child = frozen(value as Record<string, unknown>);
        return child;
      };
      Object.defineProperty(view, key, { enumerable: true, get });
    }
  }
  return Object.freeze(view);
}

/** Lists a channel's recipients, each with its send function if it has one. */
export function recipients(deliveries: Deliveries): { name: string; send?: Send }[] {
  const entries = deliveries instanceof Map ? [...deliveries] : Object.entries(deliveries);
  return entries.map(([name, to]) => ({ name, send: typeof to === "function" ? to : to?.send?.bind(to) }));
}

/** Sends, and turns a failure into the names that its class and it have. */
export async function deliver(send: Send, text: string, id: string, signal: AbortSignal): Promise<object> {
  try {
    const sent = (await send(text, id, signal)) as { remoteId?: unknown } | undefined;
    return { remoteId: sent?.remoteId };
  } catch (thrown) {
    const error = thrown as Error | undefined;
    return { names: [error?.name, error?.constructor?.name], message: String(error?.message ?? error) };
  }
}

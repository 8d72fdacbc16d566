import { after } from "native:loop";

type Callback = (...args: unknown[]) => void;

class Timeout {
  stop: () => void;

  constructor(run: () => void, delay: unknown, repeats: boolean) {
    const milliseconds = Math.max(Number(delay) || 1, 1);
    const fire = () => {
      if (repeats) this.stop = after(milliseconds, fire);
      run();
    };
    this.stop = after(milliseconds, fire);
  }
}

export const setTimeout = (callback: Callback, delay?: number, ...args: unknown[]) => new Timeout(() => callback(...args), delay, false);
export const setInterval = (callback: Callback, delay?: number, ...args: unknown[]) => new Timeout(() => callback(...args), delay, true);
export const clearTimeout = (timeout?: Timeout) => timeout?.stop();

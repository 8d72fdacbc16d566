// The escape sequences that move a terminal's cursor and clear around it.
import { coded } from "../internal/errors.ts";

const csi = (command: string) => `\x1b[${command}`;
const step = (distance: number, back: string, forward: string) =>
  distance ? csi(Math.abs(distance) + (distance < 0 ? back : forward)) : "";

export function cursorTo(x?: number, y?: number): string {
  if (typeof x === "number") return csi(typeof y === "number" ? `${y + 1};${x + 1}H` : `${x + 1}G`);
  if (typeof y === "number")
    throw coded("ERR_INVALID_CURSOR_POS", "Cannot set cursor row without setting its column", TypeError);
  return "";
}

export const moveCursor = (dx: number, dy: number) => step(dx, "D", "C") + step(dy, "A", "B");
export const clearLine = (direction: number) => csi(direction < 0 ? "1K" : direction > 0 ? "0K" : "2K");
export const clearScreenDown = () => csi("0J");

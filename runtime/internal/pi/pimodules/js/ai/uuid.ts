import { randomHex } from "native:pi-ai";

const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, "0");

let latest = 0;
// It starts low enough never to outgrow its nine digits.
let counter = Number.parseInt(randomHex(8), 16);

/** A UUID of version 7 (RFC 9562). Those made without a time sort in the order of their making. */
export function uuidv7(time?: number): string {
  if (time !== undefined && !(Number.isInteger(time) && time >= 0 && time < 2 ** 48)) {
    throw new RangeError("the time of a UUID is a whole number of milliseconds that fits in 48 bits");
  }
  if (time === undefined) latest = Math.max(latest, Date.now());
  const [clock, count] = [hex(time ?? latest, 12), hex(counter++, 9)];
  return `${clock.slice(0, 8)}-${clock.slice(8)}-7${count.slice(0, 3)}-8${count.slice(3, 6)}-${count.slice(6)}${randomHex(9)}`;
}

// Buffer's readXxx and writeXxx methods.
import { checkInteger, checkType, coded, outOfRange } from "../internal/errors.ts";
import type { Any, AnyFunction } from "../internal/types.ts";

function viewAt(bytes: Uint8Array, offset: number, size: number): Any {
  checkType(offset, "offset", "number");
  if (bytes.length < size && Number.isInteger(offset)) {
    throw coded("ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds", RangeError);
  }
  checkInteger(offset, "offset", 0, bytes.length - size);
  return new DataView(bytes.buffer, bytes.byteOffset + offset, size);
}

function checkFits(value: number | bigint, size: number, signed: boolean): void {
  const limit = 2 ** (size * 8 - Number(signed));
  const min = signed ? -limit : 0;
  if (value < min || value >= limit) throw outOfRange("value", `>= ${min} and < ${limit}`, value);
}

export function defineNumberMethods(prototype: Any): void {
  const define = (name: string, read: AnyFunction, write: AnyFunction) => {
    for (const spelling of [name, name.replace("Uint", "UInt")]) {
      prototype[`read${spelling}`] = read;
      prototype[`write${spelling}`] = write;
    }
  };

  const fixed = (name: string, type: string, size: number, little: boolean) =>
    define(
      name,
      function (offset = 0) {
        return viewAt(this, offset, size)[`get${type}`](0, little);
      },
      function (value, offset = 0) {
        if (!type.startsWith("Float")) checkFits(value, size, !type.includes("Uint"));
        viewAt(this, offset, size)[`set${type}`](0, value, little);
        return offset + size;
      },
    );

  const variable = (name: string, signed: boolean, little: boolean) =>
    define(
      name,
      function (offset, size) {
        checkInteger(size, "byteLength", 1, 6);
        viewAt(this, offset, size);
        let value = 0;
        for (let i = 0; i < size; i++) value = value * 256 + this[offset + (little ? size - 1 - i : i)];
        return signed && value >= 256 ** size / 2 ? value - 256 ** size : value;
      },
      function (value, offset, size) {
        checkInteger(size, "byteLength", 1, 6);
        checkFits(value, size, signed);
        viewAt(this, offset, size);
        for (let i = 0; i < size; i++)
          this[offset + (little ? i : size - 1 - i)] = Math.floor(Math.trunc(value) / 256 ** i);
        return offset + size;
      },
    );

  for (const sign of ["Int", "Uint"]) fixed(`${sign}8`, `${sign}8`, 1, false);
  for (const order of ["LE", "BE"]) {
    const little = order === "LE";
    fixed(`Float${order}`, "Float32", 4, little);
    fixed(`Double${order}`, "Float64", 8, little);
    for (const sign of ["Int", "Uint"]) {
      fixed(`${sign}16${order}`, `${sign}16`, 2, little);
      fixed(`${sign}32${order}`, `${sign}32`, 4, little);
      fixed(`Big${sign}64${order}`, `Big${sign}64`, 8, little);
      variable(sign + order, sign === "Int", little);
    }
  }
}

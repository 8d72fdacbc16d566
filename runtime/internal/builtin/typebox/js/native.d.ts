declare module "native:typebox" {
  /** Counts characters as TypeBox does. */
  export function length(text: string): number;
  export function isMultiple(value: number, step: number): boolean;
  /** Any text has a format that is unknown. */
  export function hasFormat(text: string, format: string): boolean;
  /** A prototype with the exports of a module that are not built in: the extension's own, or ones that throw. */
  export function lacking(module: string): object;
}

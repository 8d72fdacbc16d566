declare module "native:typebox" {
  export function graphemes(text: string): number;
  /** Any text has a format that is unknown. */
  export function hasFormat(text: string, format: string): boolean;
  /** A prototype with the exports of a module that are not built in: the extension's own, or ones that throw. */
  export function lacking(module: string): object;
}

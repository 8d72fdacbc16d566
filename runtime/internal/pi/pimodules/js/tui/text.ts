import { truncate, width } from "native:pi-text";

export {
  slice as sliceByColumn,
  strip as stripTerminalSequences,
  width as visibleWidth,
  wrap as wrapTextWithAnsi,
} from "native:pi-text";

export const CURSOR_MARKER = "\x1b_pi:c\x07";

export function truncateToWidth(text: string, columns: number, ellipsis = "...", pad = false): string {
  const cut = truncate(text, columns, ellipsis);
  return pad ? cut + " ".repeat(Math.max(columns - width(cut), 0)) : cut;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it replaces
export const replaceControlCharacters = (text: string): string => text.replace(/[\x00-\x1f\x7f-\x9f]+/g, " ");

export const hyperlink = (text: string, url: string): string => `\x1b]8;;${url}\x1b\\${text}\x1b]8;;\x1b\\`;

export const renderFakeCursor = (text: string): string => `\x1b_pi:fc\x07${text}\x1b_pi:/fc\x07`;

export const isFocusable = (component: object | null): boolean => component !== null && "focused" in component;

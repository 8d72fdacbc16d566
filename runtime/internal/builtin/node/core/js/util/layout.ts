// How inspect breaks the entries of an object into lines.
import { width } from "native:core/values";
import { stripVTControlCharacters } from "./style.ts";

export interface Layout {
  compact: number | boolean;
  breakLength: number;
  colors: boolean;
  /** The column at which the object's closing bracket would stand. */
  indent: number;
}

const plain = (text: string, layout: Layout) => (layout.colors ? stripVTControlCharacters(text) : text);

/** Puts the short items of a long list in columns. Returns the same array if that would not help. */
export function inColumns(entries: string[], layout: Layout, hasRemark: boolean, alignRight: boolean): string[] {
  const items = hasRemark ? entries.slice(0, -1) : entries;
  const widths = items.map((item) => width(plain(item, layout)));
  const total = widths.reduce((sum, each) => sum + each + 2, 0);
  const cell = widths.reduce((a, b) => Math.max(a, b), 0) + 2;
  if (cell * 3 + layout.indent >= layout.breakLength || (total / cell <= 5 && cell > 8)) return entries;
  // Aims at a square, given that a character is 2.5 times as high as it is wide.
  const weighted = Math.max(cell - 3 - Math.sqrt(cell - total / entries.length), 1);
  const square = Math.round(Math.sqrt(2.5 * weighted * items.length) / weighted);
  const count = Math.min(
    square,
    Math.floor((layout.breakLength - layout.indent) / cell),
    Number(layout.compact) * 4,
    15,
  );
  if (count <= 1) return entries;

  const columnWidths = new Array(count).fill(0);
  for (const [i, each] of widths.entries()) columnWidths[i % count] = Math.max(columnWidths[i % count], each);
  const rows: string[] = [];
  for (let start = 0; start < items.length; start += count) {
    const cells = items.slice(start, start + count).map((item, column, row) => {
      const padding = " ".repeat(columnWidths[column] - widths[start + column]);
      if (column === row.length - 1) return alignRight ? padding + item : item;
      return alignRight ? `${padding}${item}, ` : `${item}, ${padding}`;
    });
    rows.push(cells.join(""));
  }
  return [...rows, ...entries.slice(items.length)];
}

function fits(entries: string[], layout: Layout, taken: number): boolean {
  return entries.reduce((sum, entry) => sum + plain(entry, layout).length + 1, taken) <= layout.breakLength;
}

/** `base` is what stands before the opening bracket and may have lines of its own, such as a stack. */
export function enclose(
  entries: string[],
  base: string,
  [open, close]: string[],
  layout: Layout,
  mayJoin: boolean,
): string {
  const indentation = `\n${" ".repeat(layout.indent)}`;
  const oneLine = entries.join(", ");
  if (layout.compact === true) {
    const head = base ? `${open} ${base}` : open;
    if (fits(entries, layout, 0) && !base.includes("\n")) return `${head} ${oneLine} ${close}`;
    return `${head}${head.length === 1 ? " " : `${indentation}  `}${entries.join(`,${indentation}  `)} ${close}`;
  }
  const head = base ? `${base} ${open}` : open;
  const taken = entries.length + layout.indent + open.length + base.length + 10;
  if (mayJoin && fits(entries, layout, taken) && !(base + oneLine).includes("\n")) return `${head} ${oneLine} ${close}`;
  return `${head}${indentation}  ${entries.join(`,${indentation}  `)}${indentation}${close}`;
}

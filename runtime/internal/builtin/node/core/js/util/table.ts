// console.table.
import { width } from "native:core/values";
import type { Any } from "../internal/types.ts";
import { inspect, type Options } from "./inspect.ts";
import { stripVTControlCharacters } from "./style.ts";

function draw(rows: string[][]): string {
  const measure = (cell: string) => width(stripVTControlCharacters(cell));
  const widths = rows[0].map((_, column) => rows.reduce((widest, row) => Math.max(widest, measure(row[column])), 0));
  const rule = ([left, middle, right]: string) =>
    left + widths.map((each) => "─".repeat(each + 2)).join(middle) + right;
  const [head, ...body] = rows.map(
    (row) => `│ ${row.map((cell, i) => cell + " ".repeat(widths[i] - measure(cell))).join(" │ ")} │`,
  );
  return [rule("┌┬┐"), head, rule("├┼┤"), ...body, rule("└┴┘")].join("\n");
}

export function table(data: Any, wanted: string[] | undefined, options: Options): string {
  const isRecord = (value: unknown): value is Record<string, unknown> => Object(value) === value;
  const cell = (value: unknown) => {
    const depth = isRecord(value) && !Array.isArray(value) && Object.keys(value).length > 2 ? -1 : 0;
    return inspect(value, { depth, maxArrayLength: 3, breakLength: Infinity, ...options });
  };
  if (data instanceof Map)
    return draw([["(iteration index)", "Key", "Values"], ...[...data].map((entry, i) => [i, ...entry].map(cell))]);
  if (data instanceof Set)
    return draw([["(iteration index)", "Values"], ...[...data].map((item, i) => [i, item].map(cell))]);

  const entries = Object.entries(data);
  const columns = wanted ?? Object.keys(Object.assign({}, ...entries.map(([, row]) => (isRecord(row) ? row : {}))));
  const hasValues = entries.some(([, row]) => !isRecord(row));
  const rows = entries.map(([index, row]) => [
    index,
    ...columns.map((column) => (isRecord(row) && Object.hasOwn(row, column) ? cell(row[column]) : "")),
    ...(hasValues ? [isRecord(row) ? "" : cell(row)] : []),
  ]);
  return draw([["(index)", ...columns, ...(hasValues ? ["Values"] : [])], ...rows]);
}

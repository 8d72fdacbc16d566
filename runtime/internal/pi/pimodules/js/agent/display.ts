// pi's helpers for showing text, under a theme that has no colours.
import { width, wrap } from "native:pi-text";

type Style = (text: string) => string;

const plain = (parts: string): Record<string, Style> =>
  Object.fromEntries(parts.split(" ").map((part) => [part, (text) => text]));

export const highlightCode = (code: string): string[] => code.split("\n");

export const getMarkdownTheme = (): object => ({
  ...plain(
    "heading link linkUrl code codeBlock codeBlockBorder quote quoteBorder hr listBullet bold italic underline strikethrough",
  ),
  highlightCode,
});

export const getSelectListTheme = (): object => plain("selectedPrefix selectedText description scrollInfo noMatch");

export const getSettingsListTheme = (): object => ({ ...plain("label value description hint"), cursor: "→ " });

/** The default keys of lists and inputs. pi binds its app.* actions only when it has a terminal. */
const keysOf = new Map([
  ["tui.input.copy", "ctrl+c"],
  ["tui.input.newLine", "shift+enter/ctrl+j"],
  ["tui.input.submit", "enter"],
  ["tui.input.tab", "tab"],
  ["tui.select.cancel", "escape/ctrl+c"],
  ["tui.select.confirm", "enter"],
  ["tui.select.down", "down"],
  ["tui.select.pageDown", "pageDown"],
  ["tui.select.pageUp", "pageUp"],
  ["tui.select.up", "up"],
]);

export const keyText = (action: string): string => keysOf.get(action) ?? "";

export const rawKeyHint = (keys: string, description: string): string =>
  `${process.platform === "darwin" ? keys.replace(/\balt\b/gi, "option") : keys} ${description}`;

export const keyHint = (action: string, description: string): string => rawKeyHint(keyText(action), description);

/** Wraps text into full rows, and keeps at most limit of them. */
export function truncateToVisualLines(text: string, limit: number, columns: number, padding = 0, keep = "end"): object {
  const margin = Math.max(Math.min(padding, (columns - 1) >> 1), 0);
  const lines = text?.trim() ? wrap(text.replaceAll("\t", "   "), Math.max(columns - 2 * margin, 1)) : [];
  const kept = keep === "start" ? lines.slice(0, limit) : lines.slice(-limit);
  return {
    visualLines: kept.map(
      (line) => " ".repeat(margin) + line + " ".repeat(Math.max(columns - margin - width(line), margin)),
    ),
    skippedCount: Math.max(lines.length - limit, 0),
  };
}

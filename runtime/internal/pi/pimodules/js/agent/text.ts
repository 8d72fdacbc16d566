import * as text from "native:pi-text";

export { formatSize, maxBytes as DEFAULT_MAX_BYTES, maxLines as DEFAULT_MAX_LINES } from "native:pi-text";

type Limits = { maxLines?: number; maxBytes?: number };

const truncating =
  (cut: typeof text.head) =>
  (content: string, limits?: Limits): object => {
    const [maxLines, maxBytes] = [limits?.maxLines ?? text.maxLines, limits?.maxBytes ?? text.maxBytes];
    return { ...cut(content, maxLines, maxBytes), maxLines, maxBytes }; // as given, for Go has no Infinity of lines
  };

export const truncateHead = truncating(text.head);
export const truncateTail = truncating(text.tail);

export const truncateLine = (line: string, limit = text.maxLineLength): object => text.shortenLine(line, limit);

export const generateDiffString = (before: string, after: string, context = text.diffContext): object =>
  text.listing(before, after, context);

export const generateUnifiedPatch = (path: string, before: string, after: string, context = text.diffContext): string =>
  text.patch(path, before, after, context);

export function parseFrontmatter(content: string): { frontmatter: unknown; body: string } {
  const whole = content.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const end = whole.startsWith("---") ? whole.indexOf("\n---", 3) : -1;
  if (end < 0) return { frontmatter: {}, body: whole };
  return { frontmatter: text.parseYAML(whole.slice(4, end + 1)) ?? {}, body: whole.slice(end + 4).trim() };
}

export const stripFrontmatter = (content: string): string => parseFrontmatter(content).body;

export function parseSkillBlock(message: string): object | null {
  const [opening, name, location] = /^<skill name="([^"]+)" location="([^"]+)">\n/.exec(message) ?? [];
  if (!opening) return null;
  const closing = /\n<\/skill>(?:$|\n\n(?!$))/.exec(message.slice(opening.length));
  if (!closing) return null;
  const end = opening.length + closing.index;
  return {
    name,
    location,
    content: message.slice(opening.length, end),
    userMessage: message.slice(end + closing[0].length).trim() || undefined,
  };
}

/** Writes the lines that a call of read asks for as :FIRST-LAST. Models send numbers as text, too. */
export function formatReadLineRange(offset: unknown, limit: unknown): string {
  const [first, count] = [offset, limit].map((value) =>
    typeof value === "string" && value.trim() !== "" ? Number(value) : (value ?? undefined),
  );
  if ([first, count].some((value) => value !== undefined && !Number.isFinite(value)) || (first ?? count) === undefined)
    return "";
  const start = (first as number | undefined) ?? 1;
  return count === undefined ? `:${start}` : `:${start}-${start + (count as number) - 1}`;
}

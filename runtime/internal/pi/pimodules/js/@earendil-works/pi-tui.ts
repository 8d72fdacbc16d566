import { gather } from "native:pi-exports";

export default gather(require, {
  "../tui/text.ts": `CURSOR_MARKER hyperlink isFocusable renderFakeCursor replaceControlCharacters sliceByColumn
    stripTerminalSequences truncateToWidth visibleWidth wrapTextWithAnsi`,
  "../tui/names.ts": "Key",
  "../tui/keys.ts": `decodeKittyPrintable decodePrintableKey isKeyRelease isKeyRepeat isKittyProtocolActive matchesKey parseKey
    setKittyProtocolActive`,
  "../tui/fuzzy.ts": "fuzzyFilter fuzzyMatch",
});

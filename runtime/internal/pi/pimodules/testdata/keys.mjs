import * as tui from "@earendil-works/pi-tui";

const names = [
  ..."abcfhijkmnpv01-_+[]\\!",
  ..."escape esc enter return tab space backspace delete insert clear home end pageUp pageDown up down left right f1 f5 f12".split(
    " ",
  ),
];
const ids = ["", "shift+", "ctrl+", "alt+", "super+", "ctrl+alt+", "Shift+Ctrl+"].flatMap((prefix) =>
  names.map((name) => prefix + name),
);
const escaped = (list) => list.split(" ").map((rest) => `\x1b${rest}`);

const either = [
  ..."\x01\x03\b\t\n\r\x1b\x1c\x1d\x1e\x1f \x7faA1+é",
  ...escaped(
    "a A 1 + \r \x7f \b \x01 b f p n B F [A OA [H OH [7~ [8~ [E [2~ [3~ [5~ [[5~ [6~ OP [11~ [[A [[E [15~ [24~ [Z OM",
  ),
  ...escaped(
    "[a Oa [e [2$ [3^ [5$ [7^ [1;5A [1;2H [3;3~ [1;5P [15;2~ [1;5:3A [7;5~ [97u [97;5u [97:65;2u [65;2u [13;2u [57414u",
  ),
  ...escaped(
    "[57399u [57417u [27u [32;5u [1089::99;5u [107::118;5u [97;69u [97;9u [97;6u [97;17u [97;1:2u [97;1:3u [27;5;97~",
  ),
  ...escaped("[27;2;13~ [27;2;65~ [233u [127;3u [9;2u [49:33;2u [200~a:3u [99~ ["),
  "",
  "ab",
];

export default ({ log }) => {
  log(
    "Key",
    Object.entries(tui.Key)
      .map(([name, key]) => `${name}=${typeof key === "string" ? key : key("x")}`)
      .join(" "),
  );
  for (const kitty of [false, true]) {
    tui.setKittyProtocolActive(kitty);
    log("kitty", tui.isKittyProtocolActive());
    for (const data of kitty
      ? either.filter((data) => data.length <= 2)
      : [...either, "\0", "\x1b\x1b", "\x1b\x1f", "\x1b "]) {
      const matching = ids.filter((id) => tui.matchesKey(data, id)).join(" ");
      log(
        "key",
        data,
        tui.parseKey(data),
        matching,
        tui.decodePrintableKey(data),
        tui.decodeKittyPrintable(data),
        tui.isKeyRepeat(data),
        tui.isKeyRelease(data),
      );
    }
  }
};

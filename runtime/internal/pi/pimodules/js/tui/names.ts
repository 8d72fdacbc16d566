const named =
  "escape esc enter return tab space backspace delete insert clear home end pageUp pageDown up down left right " +
  "f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12";

const symbols = "`-=[]\\;',./!@#$%^&*()_+|~{}:<>?";
const symbolNames =
  "backtick hyphen equals leftbracket rightbracket backslash semicolon quote comma period slash exclamation at hash dollar " +
  "percent caret ampersand asterisk leftparen rightparen underscore plus pipe tilde leftbrace rightbrace colon lessthan " +
  "greaterthan question";

const chords =
  "ctrl shift alt super ctrlShift shiftCtrl ctrlAlt altCtrl shiftAlt altShift ctrlSuper superCtrl shiftSuper superShift " +
  "altSuper superAlt ctrlShiftAlt ctrlShiftSuper";

export const Key: Record<string, string | ((key: string) => string)> = {};

for (const name of named.split(" ")) Key[name] = name;
for (const [i, name] of symbolNames.split(" ").entries()) Key[name] = symbols[i];
for (const chord of chords.split(" ")) Key[chord] = (key) => `${chord.replace(/[A-Z]/g, "+$&").toLowerCase()}+${key}`;

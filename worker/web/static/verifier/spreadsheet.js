// What a spreadsheet does to an export. A row that it may have changed is never held against the house.

import { unknown } from "../fair/verify.js";

const DOUBT = Symbol("doubt");
const ADVICE = "Choose the export's own file, before any spreadsheet has saved it, or ask for it as JSON Lines";
// The value is lost: 1.23456789012346E+018, #NAME?, Err:509.
const LOST = /^(?:-?\d(?:[.,]\d+)?[Ee][+-]\d{2,3}|#[\p{Lu}/0]+[?!]|Err:\d+)$/u;
// What a client seed looks like if a spreadsheet has rewritten it, though a player may also choose it so.
const REWRITTEN = [
  /^[^\p{L}]+(?:[AP]M)?$/u, // a number, a date or a time
  /^(?:\d+[-./ ]+\p{L}{3,5}\.?(?:[-./ ]+\d+)?|\p{L}{3}[-./ ]+\d{2})$/u, // a date with its month's name
  /^(?:TRUE|FALSE|WAHR|FALSCH|VRAI|FAUX|VERDADERO|VERDADEIRO|FALSO|VERO)$/,
  /^['=+\-@]/, // a formula, or the apostrophe that guarded one
  /^ | $/, // padding
  /[^ -~]|\?/, // letters that were read or saved in another encoding
];
// A spreadsheet keeps 15 digits.
const ROUNDED = /^-?\d{15}0+$/;
const NUMBERS = ["stake_minor", "amount_minor", "pay100", "nonce"];
// A file that is split at semicolons comes from where the comma is the decimal mark.
const THOUSANDS = new Map([[",", /,(?=\d{3}(?!\d))/g], [";", /\.(?=\d{3}(?!\d))/g]]);

/** The row without the padding, thousands separators and ".00" that a spreadsheet's formats add. */
export function unformatted(row, separator) {
  const whole = (cell) => cell.replace(/\s/g, "").replace(THOUSANDS.get(separator) ?? /^/, "").replace(/[.,]00?$/, "");
  const read = (name, cell) => (NUMBERS.includes(name) ? whole(cell) : /_(?:id|seed)$/.test(name) ? cell : cell.trim());
  return Object.fromEntries(Object.entries(row).map(([name, cell]) => [name, read(name, cell)]));
}

/** Marks the row if a cell was, or may have been, changed. `clientSeed` is that cell as the file has it. */
export function withDoubt(row, clientSeed = "", isAsExported) {
  const doubted = (text, isLost) => ({ ...row, [DOUBT]: { text: `${text}. ${ADVICE}`, isLost } });
  if (isAsExported) return clientSeed.includes("\n") ? doubted("Pasting may have changed a line break in its client seed") : row;
  const lost = [...NUMBERS, "bet_id", "client_seed"].find((name) => LOST.test(row[name]));
  if (lost) return doubted(`A spreadsheet has turned its ${lost} into ${row[lost]}`, true);
  const rounded = [...NUMBERS, "bet_id"].find((name) => ROUNDED.test(row[name]));
  if (rounded) return doubted(`Not all such bets add up, but a spreadsheet may have rounded their ${rounded}`);
  const isRewritten = REWRITTEN.some((pattern) => pattern.test(clientSeed));
  return isRewritten ? doubted(`Not all bets with the client seed ${clientSeed} add up, but a spreadsheet may have changed it`) : row;
}

export const doubtsOf = (rows) => rows.flatMap((row) => row[DOUBT] ?? []);

/** One failure sets aside every bet that shares its doubt, since the others may fit only by chance. */
export function excused(entries) {
  const failed = entries.filter(({ checks }) => checks.some(({ passed }) => passed === false));
  const borneOut = new Set(failed.flatMap(({ doubts = [] }) => doubts.map(({ text }) => text)));
  return entries.map((entry) => {
    const doubt = entry.doubts?.find(({ text, isLost }) => isLost || borneOut.has(text));
    return doubt ? { name: entry.name, about: entry.about, money: entry.money, checks: [unknown(doubt.text)] } : entry;
  });
}

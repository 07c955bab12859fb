// Splits pasted text into rows: JSON, JSON Lines, JSON documents one after another, or CSV.
// What cannot be read comes back as a row that is plain text, so that nothing is dropped unseen.

import { csvRows } from "./csv.js";

const STRING_OR_SEAM = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|\}(?=[ \t]*\{)/g;
const JSON_START = /^\s*[{[]/;
const WORKBOOK = /\.(?:xls[xmb]?|ods|numbers)$/i;

export function readRows(pasted) {
  const text = pasted.replace(/^\ufeff/, "");
  return (JSON_START.test(text) ? undefined : csvRows(text.trimStart())) ?? parsed(text, documents);
}

/** A chosen file's `name`, with its `text` or the `problem` that keeps it from being checked. */
export async function readFile(file) {
  const { name } = file;
  if (WORKBOOK.test(name)) return { name, problem: "This is a spreadsheet's own file. Choose the export that it was made from, or save it as CSV in UTF-8" };
  const bytes = await file.arrayBuffer();
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return text.trim() ? { name, text } : { name, problem: "This file is empty" };
  } catch {
    return { name, problem: "This file is not UTF-8 text, so its client seeds cannot be read exactly. Choose the export's own file, or save it as CSV in UTF-8" };
  }
}

function parsed(text, otherwise) {
  if (!text.trim()) return [];
  try {
    // A seed such as 12345 or "abc" is JSON too, but is meant as text.
    return JSON_START.test(text) ? [JSON.parse(text)].flat() : otherwise(text);
  } catch {
    return otherwise(text);
  }
}

/** A document starts at a line's first column, or straight after the one before. */
function documents(text) {
  const apart = text.replace(STRING_OR_SEAM, (found) => (found === "}" ? "}\n" : found));
  return apart.split(/\n(?=[{[])/).flatMap((part) => parsed(part, lines));
}

const lines = (text) => text.split(/\r\n|\r|\n/).flatMap((line) => parsed(line, () => [line]));

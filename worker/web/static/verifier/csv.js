// Reads CSV, as the export writes it and as spreadsheets save it again.

import { unformatted, withDoubt } from "./spreadsheet.js";

const HEADER_CELL = /(?:^|([,;\t|]))"? *(?:bet[_ ]id|server[_ ]seed) *"?(?:([,;\t|])|$)/im;

const nameOf = (cell) => cell.trim().toLowerCase().replaceAll(" ", "_");
const filled = (cells) => cells.filter((cell) => cell.trim()).length;

// A player may choose "bet_id" as a client seed, but no header has a cell of digits.
const isHeader = (cells) => !cells.some((cell) => /^\d+$/.test(cell)) && cells.some((cell) => ["bet_id", "server_seed"].includes(nameOf(cell)));

/** The table's rows, or undefined if the text has no header. A row that does not fit comes back as text. */
export function csvRows(text) {
  const found = HEADER_CELL.exec(text);
  if (!found) return undefined;
  const separator = found[1] ?? found[2] ?? ",";
  const lines = [...csvLines(text.replace(/^"?sep=.*/i, ""), separator)];
  const first = lines.findIndex(({ cells }) => isHeader(cells));
  if (first < 0) return undefined;

  const headerOf = ({ cells, written }) => ({ names: cells.map(nameOf), written });
  let header = headerOf(lines[first]);
  const rows = [];
  for (const [place, line] of lines.entries()) {
    // Above the header, a line of one cell is a title. A longer one is a row that was sorted there.
    if (filled(line.cells) <= (place < first ? 1 : 0)) continue;
    if (isHeader(line.cells)) header = headerOf(line);
    else rows.push(rowOf(line, header, separator));
  }
  return rows;
}

function rowOf({ cells, written }, { names, written: heading }, separator) {
  if (cells.length < names.length || filled(cells.slice(names.length))) return written;
  // The export puts an apostrophe before whatever a spreadsheet would run.
  const row = Object.fromEntries(names.map((name, i) => [name, cells[i].replace(/^'/, "")]));
  // The export quotes all text but its header. A spreadsheet quotes both, or neither.
  const isAsExported = heading.startsWith("type,") && written.startsWith('"');
  return withDoubt(isAsExported ? row : unformatted(row, separator), cells[names.indexOf("client_seed")], isAsExported);
}

function* csvLines(text, separator) {
  // A cell with a stray quote is taken as it stands, so every character belongs to some cell.
  const cell = new RegExp(`(?:"([^"]*(?:""[^"]*)*)"|([^${separator}\\r\\n]*))([${separator}]|\\r\\n|\\r|\\n|$)`, "y");
  while (cell.lastIndex < text.length) {
    const [start, cells] = [cell.lastIndex, []];
    for (let end = separator; end === separator; ) {
      const found = cell.exec(text);
      cells.push(found[1]?.replaceAll('""', '"') ?? found[2]);
      end = found[3];
    }
    yield { cells, written: text.slice(start, cell.lastIndex).trim() };
  }
}

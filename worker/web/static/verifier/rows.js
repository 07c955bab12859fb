// Splits pasted text into rows: JSON, JSON Lines, JSON documents one after another, or CSV.
// What cannot be read comes back as a row that is plain text, so that nothing is dropped unseen.

const STRING_OR_SEAM = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"|\}(?=[ \t]*\{)/g;
const CSV_HEADER = /^(?:"?\w+"?,)*"?(?:bet_id|server_seed)"?(?:,"?\w+"?)*(?:[\r\n]|$)/;

export function readRows(pasted) {
  const text = pasted.replace(/^\ufeff/, "");
  return CSV_HEADER.test(text.trimStart()) ? csvRows(text.trimStart()) : parsed(text, documents);
}

function parsed(text, otherwise) {
  if (!text.trim()) return [];
  try {
    // A seed such as 12345 or "abc" is JSON too, but is meant as text.
    return /^\s*[{[]/.test(text) ? [JSON.parse(text)].flat() : otherwise(text);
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

function csvRows(text) {
  const [{ cells: names }, ...rows] = csvLines(text);
  // The export puts an apostrophe before whatever a spreadsheet would run.
  const named = (cells) => Object.fromEntries(names.map((name, i) => [name, cells[i].replace(/^'/, "")]));
  return rows.map(({ cells, written }) => (cells.length === names.length ? named(cells) : written));
}

function* csvLines(text) {
  // A cell with a stray quote is taken as it stands, so every character belongs to some cell.
  const cell = /(?:"([^"]*(?:""[^"]*)*)"|([^,\r\n]*))(,|\r\n|\r|\n|$)/y;
  while (cell.lastIndex < text.length) {
    const [start, cells] = [cell.lastIndex, []];
    for (let end = ","; end === ","; ) {
      const found = cell.exec(text);
      cells.push(found[1]?.replaceAll('""', '"') ?? found[2]);
      end = found[3];
    }
    const written = text.slice(start, cell.lastIndex).trim();
    if (written) yield { cells, written };
  }
}

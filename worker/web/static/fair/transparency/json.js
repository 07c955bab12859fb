// JSON with every number exact. A wallet's metadata may have numbers that a double would round, and
// then two that differ would pass for one.

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]]|[^\s,:{}[\]]+/g;
const NUMERAL = /^(-?)([0-9]+)(?:\.([0-9]+))?(?:e([-+]?[0-9]+))?$/i;

class Numeral {
  constructor(text) {
    this.text = text;
  }

  /** The same for every spelling of one number, such as 1.50 and 15e-1. */
  get value() {
    const [, sign, whole, fraction = "", exponent = "0"] = NUMERAL.exec(this.text);
    const digits = [...(whole + fraction)];
    const [first, last] = [digits.findIndex((digit) => digit !== "0"), digits.findLastIndex((digit) => digit !== "0")];
    return first < 0 ? "0" : `${sign}.${digits.slice(first, last + 1).join("")}e${BigInt(exponent) + BigInt(whole.length - first)}`;
  }

  toString() {
    return this.text;
  }
}

/** An object comes back as a Map, and a number as its text in a Numeral. Undefined if the text is not JSON. */
export function readJson(text) {
  try {
    JSON.parse(text); // so that what follows may take the syntax as right
    const tokens = text.match(TOKEN).values();
    const next = () => tokens.next().value;
    return valueAt(next(), next);
  } catch {
    return undefined;
  }
}

function valueAt(token, next) {
  if (token === "[") {
    const list = [];
    for (let each = next(); each !== "]"; each = next()) list.push(valueAt(each, next));
    return list;
  }
  if (token === "{") {
    const object = new Map();
    for (let name = next(); name !== "}"; name = next()) object.set(JSON.parse(name), valueAt(next(), next));
    return object;
  }
  return NUMERAL.test(token) ? new Numeral(token) : JSON.parse(token);
}

export function isEqual(a, b) {
  if (a instanceof Numeral) return b instanceof Numeral && a.value === b.value;
  if (a instanceof Map) return b instanceof Map && a.size === b.size && [...a].every(([name, each]) => isEqual(each, b.get(name)));
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((each, i) => isEqual(each, b[i]));
  return a === b;
}

// Reads a bet's fields, typed or pasted. Each reader returns undefined for what it cannot read.

const MAX_SEED_CHARACTERS = 1024;

/** What is wrong with the form's field of this id. */
export class FieldProblem extends Error {
  constructor(field, message) {
    super(message);
    this.field = field;
  }
}

export const readText = (value) => (typeof value === "string" ? value : undefined);

export const readSeed = (value) => (readText(value)?.length <= MAX_SEED_CHARACTERS ? value : undefined);

export const readHash = (value) => readText(value)?.match(/^[0-9a-f]{64}$/i)?.[0].toLowerCase();

/** An amount as digits. A JSON number past 2^53 has already lost some of its own. */
export function readAmount(value) {
  const digits = Number.isSafeInteger(value) ? String(value) : readText(value);
  return /^-?[0-9]{1,40}$/.test(digits) ? String(BigInt(digits)) : undefined;
}

export const readStake = (value) => readAmount(value)?.match(/^[1-9][0-9]*$/)?.[0];

export function readCount(value) {
  const count = Number(readAmount(value));
  return Number.isSafeInteger(count) && count >= 0 ? count : undefined;
}

/** From a list, or from text with spaces or commas between the numbers. */
export function readNumbers(value) {
  const parts = Array.isArray(value) ? value : readText(value)?.split(/[\s,;[\]]+/).filter(Boolean);
  const numbers = parts?.map(readCount);
  return numbers?.includes(undefined) ? undefined : numbers;
}

export const readPicks = (value) => readNumbers(value)?.toSorted((a, b) => a - b);

// What the log holds, as worker/core/transparency/entries.py makes it: a letter for the kind, a time in four bytes, and a body.

import { sha256 } from "../sha256.js";
import { bigEndian, isSame, joined, utf8 } from "./bytes.js";

export const KIND = { begun: "B", commitment: "C", verdict: "V", adjustment: "A", list: "L" };
export const SALT_DIGITS = 32;
export const END_OF_TIME = 2 ** 32;

const HEAD_BYTES = 5;
const PUBLIC_BYTES = 24;
const PERSONAL_BYTES = 12;

export const kindOf = (entry) => String.fromCharCode(entry[0]);
export const secondOf = (entry) => bigEndian(entry.subarray(1, HEAD_BYTES));
export const bodyOf = (entry) => entry.subarray(HEAD_BYTES);

export const seedBody = (commitment) => sha256(utf8(`commitment ${commitment}`));

export function makeEntry(kind, time, body) {
  const second = Math.min(Math.max(0, Math.floor(Date.parse(time) / 1000)), END_OF_TIME - 1);
  return joined(utf8(kind), [24, 16, 8, 0].map((shift) => (second >>> shift) & 0xff), body);
}

/** Whether these are the texts that an event's entry hashes. After an erasure, `personal` is null. */
export function opens(entry, lasting, personal) {
  const body = bodyOf(entry);
  const personalHash = personal ? sha256(personal).subarray(0, PERSONAL_BYTES) : body.subarray(PUBLIC_BYTES);
  return body.length === PUBLIC_BYTES + PERSONAL_BYTES && isSame(body, joined(sha256(lasting).subarray(0, PUBLIC_BYTES), personalHash));
}

// Bytes, as the public log's formats write them.

/** A checkpoint, proof or receipt does not show what it claims. */
export class Unproven extends Error {}

export const utf8 = (text) => new TextEncoder().encode(text);
export const joined = (...parts) => Uint8Array.from(parts.flatMap((part) => [...part]));
export const isSame = (a, b) => a.length === b.length && a.every((byte, i) => byte === b[i]);
export const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
export const bigEndian = (bytes) => bytes.reduce((n, byte) => (n << 8n) | BigInt(byte), 0n);

/** Reads base64 in its one standard spelling, so that no changed character goes unnoticed. */
export function fromBase64(text) {
  const decoded = text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text) ? atob(text) : undefined;
  if (decoded === undefined || btoa(decoded) !== text) throw new Unproven("a hash, entry or signature is not base64");
  return Uint8Array.from(decoded, (character) => character.charCodeAt(0));
}

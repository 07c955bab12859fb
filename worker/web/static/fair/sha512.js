// SHA-512 (FIPS 180-4) over bytes, for Ed25519. It hashes only a few short texts, so its words are BigInts.

const BLOCK_BYTES = 128;
const LENGTH_BYTES = 16;

const word = (n) => BigInt.asUintN(64, n);
const rotate = (n, bits) => (n >> bits) | word(n << (64n - bits));

/** The first 64 bits after the point of a prime's square or cube root, found bit by bit. */
function fractionBits(prime, degree) {
  let root = 0n;
  for (let bit = 1n << 68n; bit; bit >>= 1n) if ((root | bit) ** degree <= prime << (64n * degree)) root |= bit;
  return word(root);
}

const PRIMES = [];
for (let n = 2n; PRIMES.length < 80; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);
const INITIAL = PRIMES.slice(0, 8).map((prime) => fractionBits(prime, 2n));
const ROUND_CONSTANTS = PRIMES.map((prime) => fractionBits(prime, 3n));

export function sha512(bytes) {
  const padded = new Uint8Array(BLOCK_BYTES * Math.ceil((bytes.length + 1 + LENGTH_BYTES) / BLOCK_BYTES));
  const message = new DataView(padded.buffer);
  padded.set(bytes);
  padded[bytes.length] = 0x80;
  message.setBigUint64(padded.length - 8, 8n * BigInt(bytes.length));

  let state = INITIAL;
  for (let at = 0; at < padded.length; at += BLOCK_BYTES) {
    state = compress(state, Array.from({ length: 16 }, (_, i) => message.getBigUint64(at + 8 * i)));
  }
  const digest = new DataView(new ArrayBuffer(64));
  state.forEach((each, i) => digest.setBigUint64(8 * i, each));
  return new Uint8Array(digest.buffer);
}

function compress(state, words) {
  for (let i = 16; i < 80; i++) {
    const far = words[i - 15], near = words[i - 2];
    const s0 = rotate(far, 1n) ^ rotate(far, 8n) ^ (far >> 7n);
    const s1 = rotate(near, 19n) ^ rotate(near, 61n) ^ (near >> 6n);
    words[i] = word(words[i - 16] + s0 + words[i - 7] + s1);
  }
  let [a, b, c, d, e, f, g, h] = state;
  for (let i = 0; i < 80; i++) {
    const choice = (e & f) ^ (~e & g);
    const majority = (a & b) ^ (a & c) ^ (b & c);
    const t1 = h + (rotate(e, 14n) ^ rotate(e, 18n) ^ rotate(e, 41n)) + choice + ROUND_CONSTANTS[i] + words[i];
    const t2 = (rotate(a, 28n) ^ rotate(a, 34n) ^ rotate(a, 39n)) + majority;
    [a, b, c, d, e, f, g, h] = [word(t1 + t2), a, b, c, word(d + t1), e, f, g];
  }
  return [a, b, c, d, e, f, g, h].map((each, i) => word(state[i] + each));
}

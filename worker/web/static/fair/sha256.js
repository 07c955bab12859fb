// SHA-256 (FIPS 180-4) and HMAC (RFC 2104) over bytes. The browser's own, crypto.subtle, exists
// only on HTTPS and localhost, and a worker on a private network is often on neither.

const BLOCK_BYTES = 64;

const PRIMES = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);
const fractionBits = (root) => ((root % 1) * 2 ** 32) | 0;
const INITIAL = Int32Array.from(PRIMES.slice(0, 8).map(Math.sqrt), fractionBits);
const ROUND_CONSTANTS = Int32Array.from(PRIMES.map(Math.cbrt), fractionBits);

// A full hall takes three million hashes, so they all work in these two arrays.
const state = new Int32Array(8);
const words = new Int32Array(64);

const rotate = (word, bits) => (word >>> bits) | (word << (32 - bits));

export const sha256 = (bytes) => finish(INITIAL, 0, bytes);

/** Returns the function that gives a message's HMAC. The key's two blocks are hashed only once. */
export function hmacWith(key) {
  const block = new Uint8Array(BLOCK_BYTES);
  block.set(key.length > BLOCK_BYTES ? sha256(key) : key);
  const [inner, outer] = [0x36, 0x5c].map((pad) => {
    absorb(INITIAL, block.map((byte) => byte ^ pad));
    return state.slice();
  });
  return (bytes) => finish(outer, BLOCK_BYTES, finish(inner, BLOCK_BYTES, bytes));
}

/** The digest of a message that ends in `bytes`, and whose first `hashed` bytes gave the state `from`. */
function finish(from, hashed, bytes) {
  absorb(from, bytes);
  const rest = bytes.length % BLOCK_BYTES;
  place(0x80, rest);
  if (rest >= BLOCK_BYTES - 8) compress();
  const bits = 8 * (hashed + bytes.length);
  words[14] = bits / 2 ** 32;
  words[15] = bits;
  compress();

  const digest = new Uint8Array(32);
  for (let i = 0; i < 32; i++) digest[i] = state[i >> 2] >>> (24 - 8 * (i % 4));
  return digest;
}

/** Hashes each whole block, and leaves the rest in `words`. */
function absorb(from, bytes) {
  for (let i = 0; i < 8; i++) state[i] = from[i];
  for (let i = 0; i < 16; i++) words[i] = 0;
  for (let i = 0; i < bytes.length; i++) {
    place(bytes[i], i % BLOCK_BYTES);
    if (i % BLOCK_BYTES === BLOCK_BYTES - 1) compress();
  }
}

function place(byte, at) {
  words[at >> 2] |= byte << (24 - 8 * (at % 4));
}

/** Folds the block in `words` into the state, and clears it. */
function compress() {
  for (let i = 16; i < 64; i++) {
    const far = words[i - 15], near = words[i - 2];
    const s0 = rotate(far, 7) ^ rotate(far, 18) ^ (far >>> 3);
    const s1 = rotate(near, 17) ^ rotate(near, 19) ^ (near >>> 10);
    words[i] = words[i - 16] + s0 + words[i - 7] + s1;
  }
  let a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
  for (let i = 0; i < 64; i++) {
    const choice = (e & f) ^ (~e & g);
    const majority = (a & b) ^ (a & c) ^ (b & c);
    const t1 = (h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + choice + ROUND_CONSTANTS[i] + words[i]) | 0;
    const t2 = ((rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + majority) | 0;
    h = g; g = f; f = e; e = (d + t1) | 0;
    d = c; c = b; b = a; a = (t1 + t2) | 0;
  }
  state[0] += a; state[1] += b; state[2] += c; state[3] += d;
  state[4] += e; state[5] += f; state[6] += g; state[7] += h;
  for (let i = 0; i < 16; i++) words[i] = 0;
}

#include "draw.h"

#include <float.h>
#include <string.h>

#if defined(__FAST_MATH__) || FLT_EVAL_METHOD == 2
#error "the draw depends on plain IEEE doubles"
#endif

#define BLOCK 64
#define LENGTH_BYTES 8
#define MOST_DIGITS 20

static void put_digest(uint8_t *to, const sha_state *state) {
    for (int i = 0; i < 8; i++, to += 4) {
        uint32_t word = state->word[i];
        uint8_t bytes[4] = {word >> 24, word >> 16 & 255, word >> 8 & 255, word & 255};
        memcpy(to, bytes, 4);
    }
}

static size_t put_decimal(uint8_t *to, uint64_t number) {
    uint8_t digits[MOST_DIGITS];
    size_t count = 0;
    do digits[count++] = '0' + number % 10;
    while (number /= 10);
    for (size_t i = 0; i < count; i++) to[i] = digits[count - 1 - i];
    return count;
}

/* A hash under way: whole blocks are in `state`, and the rest waits in `tail`. */
typedef struct {
    sha_state state;
    sha_block tail[2];
    uint64_t size;
} hasher;

static void compress_one(sha_compress *compress, sha_state *state, const sha_block *block) {
    sha_state states[LANES] = {*state};
    sha_block blocks[LANES] = {*block};
    compress(states, blocks);
    *state = states[0];
}

static void absorb(sha_compress *compress, hasher *hash, const uint8_t *bytes, size_t size) {
    while (size) {
        size_t at = hash->size % BLOCK, taken = size < BLOCK - at ? size : BLOCK - at;
        memcpy(hash->tail[0].byte + at, bytes, taken);
        bytes += taken, size -= taken, hash->size += taken;
        if (hash->size % BLOCK == 0) compress_one(compress, &hash->state, hash->tail);
    }
}

/* Pads a tail that holds `used` bytes, of a message of `size`. Returns its length in blocks. */
static size_t pad(sha_block tail[2], size_t used, uint64_t size) {
    uint8_t *bytes = (uint8_t *)tail;
    size_t end = used + 1 + LENGTH_BYTES <= BLOCK ? BLOCK : 2 * BLOCK;
    bytes[used] = 0x80;
    memset(bytes + used + 1, 0, end - used - 1);
    for (size_t i = 0; i < LENGTH_BYTES; i++) bytes[end - 1 - i] = size * 8 >> 8 * i & 255;
    return end / BLOCK;
}

void hash_text(sha_compress *compress, text message, uint8_t digest[DIGEST_BYTES]) {
    hasher hash = {.state = SHA_INITIAL};
    absorb(compress, &hash, message.bytes, message.size);
    size_t blocks = pad(hash.tail, hash.size % BLOCK, hash.size);
    for (size_t i = 0; i < blocks; i++) compress_one(compress, &hash.state, hash.tail + i);
    put_digest(digest, &hash.state);
}

seed_state prepare_seed(sha_compress *compress, text server_seed) {
    sha_block key = {{0}};
    if (server_seed.size <= BLOCK) memcpy(key.byte, server_seed.bytes, server_seed.size);
    else hash_text(compress, server_seed, key.byte);
    sha_state states[LANES] = {SHA_INITIAL, SHA_INITIAL};
    sha_block blocks[LANES] = {{{0}}};
    for (size_t i = 0; i < BLOCK; i++) {
        blocks[0].byte[i] = key.byte[i] ^ 0x36;
        blocks[1].byte[i] = key.byte[i] ^ 0x5C;
    }
    compress(states, blocks);
    return (seed_state){states[0], states[1]};
}

/* The inner hashes of cursors `first` to `end`, which all have one number of digits. So their
 * last blocks differ in those digits alone. Up to LANES - 1 states past `end` are overwritten. */
static void hash_inner(sha_compress *compress, const hasher *prefix, unsigned first, unsigned end,
                       sha_state *states) {
    sha_block tail[2] = {prefix->tail[0]};
    size_t at = prefix->size % BLOCK, digits = put_decimal((uint8_t *)tail + at, first);
    size_t length = pad(tail, at + digits, prefix->size + digits);
    /* Written well before they are hashed: a CPU stalls when it loads a byte just stored. */
    enum { AHEAD = 16 * LANES };
    sha_block blocks[2][AHEAD];
    for (unsigned start = first; start < end; start += AHEAD) {
        unsigned count = end - start < AHEAD ? (end - start + LANES - 1) / LANES * LANES : AHEAD;
        for (unsigned i = 0; i < count; i++) {
            states[start + i] = prefix->state;
            for (size_t b = 0; b < length; b++) blocks[b][i] = tail[b];
            unsigned cursor = start + i;
            for (size_t d = at + digits; d-- > at; cursor /= 10)
                blocks[d / BLOCK][i].byte[d % BLOCK] = '0' + cursor % 10;
        }
        for (size_t b = 0; b < length; b++)
            for (unsigned i = 0; i < count; i += LANES) compress(states + start + i, blocks[b] + i);
    }
}

static void hash_outer(sha_compress *compress, const seed_state *seed, unsigned cursors,
                       sha_state *states) {
    /* Zeroed, so that the lanes past the last cursor hash nothing uninitialised. */
    sha_block padding[2] = {{{0}}}, blocks[MAX_CURSORS + LANES];
    pad(padding, sizeof(sha_state), BLOCK + sizeof(sha_state));
    unsigned count = (cursors + LANES - 1) / LANES * LANES;
    for (unsigned i = 0; i < count; i++) {
        blocks[i] = padding[0];
        if (i < cursors) put_digest(blocks[i].byte, states + i);
        states[i] = seed->outer;
    }
    for (unsigned i = 0; i < count; i += LANES) compress(states + i, blocks + i);
}

unsigned hop_index(uint64_t digest, unsigned remaining) {
    /* Each half converts exactly, so their sum is the one rounding that the rules ask for. */
    double rounded = (double)(uint32_t)(digest >> 32) * 0x1p32 + (double)(uint32_t)digest;
    unsigned index = (unsigned)(rounded * 0x1p-64 * remaining);
    return index < remaining ? index : remaining - 1;
}

/* The HMACs of "{client_seed}{separator}{nonce}{separator}{n}", for each n below `count`. */
static void hash_round(sha_compress *compress, const seed_state *seed, text client_seed,
                       uint8_t separator, uint64_t nonce, unsigned count, sha_state *digests) {
    uint8_t middle[MOST_DIGITS + 2] = {separator};
    size_t digits = put_decimal(middle + 1, nonce);
    middle[digits + 1] = separator;
    hasher prefix = {.state = seed->inner, .size = BLOCK};
    absorb(compress, &prefix, client_seed.bytes, client_seed.size);
    absorb(compress, &prefix, middle, digits + 2);
    for (unsigned first = 0, end = 10; first < count; first = end, end *= 10)
        hash_inner(compress, &prefix, first, end < count ? end : count, digests);
    hash_outer(compress, seed, count, digests);
}

void draw_round(sha_compress *compress, scheme how, const seed_state *seed, text client_seed,
                uint64_t nonce, const pool *pools, size_t pool_count, uint8_t *numbers) {
    unsigned cursors = 0;
    for (size_t p = 0; p < pool_count; p++) cursors += pools[p].take;
    sha_state digests[MAX_CURSORS + LANES];
    if (how == STAKE_SCHEME)
        hash_round(compress, seed, client_seed, ':', nonce, (cursors + 7) / 8, digests);
    else
        hash_round(compress, seed, client_seed, '-', nonce, cursors, digests);

    unsigned cursor = 0;
    for (const pool *p = pools; p < pools + pool_count; p++) {
        uint8_t left[MAX_POOL_SIZE];
        for (unsigned i = 0; i < p->size; i++) left[i] = (uint8_t)(p->first + i);
        for (unsigned remaining = p->size; remaining + p->take > p->size; remaining--, cursor++) {
            if (how == STAKE_SCHEME) {
                unsigned index = (uint64_t)digests[cursor / 8].word[cursor % 8] * remaining >> 32;
                numbers[cursor] = left[index];
                memmove(left + index, left + index + 1, remaining - 1 - index);
            } else {
                const uint32_t *word = digests[cursor].word;
                unsigned index = hop_index((uint64_t)word[0] << 32 | word[1], remaining);
                numbers[cursor] = left[index];
                left[index] = left[remaining - 1];
            }
        }
    }
}

/* The draw of worker/core/fair/draw.py, bit for bit. Nothing here knows Python. */
#ifndef FAIRSETTLE_DRAW_H
#define FAIRSETTLE_DRAW_H

#include "sha256.h"

#define MAX_CURSORS 1000
#define MAX_POOL_SIZE 255
#define DIGEST_BYTES 32

typedef struct {
    const uint8_t *bytes;
    size_t size;
} text;

/* With take <= size and first + size <= 256. */
typedef struct { uint8_t first, size, take; } pool;

/* In the order of `Scheme` in draw.py. */
typedef enum { DEFAULT_SCHEME, STAKE_SCHEME, SCHEME_COUNT } scheme;

/* HMAC's two states after the key's block: all that a round needs of a server seed. */
typedef struct { sha_state inner, outer; } seed_state;

/* Plain SHA-256. */
void hash_text(sha_compress *compress, text message, uint8_t digest[DIGEST_BYTES]);

seed_state prepare_seed(sha_compress *compress, text server_seed);

/* The index that a digest's first 8 bytes point at, among `remaining` numbers. */
unsigned hop_index(uint64_t digest, unsigned remaining);

/* Writes a number for each cursor. The pools may take MAX_CURSORS in all. */
void draw_round(sha_compress *compress, scheme how, const seed_state *seed, text client_seed,
                uint64_t nonce, const pool *pools, size_t pool_count, uint8_t *numbers);

#endif

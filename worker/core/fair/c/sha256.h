/* SHA-256's block function, over several independent blocks at once.
 *
 * One block keeps a CPU's SHA unit mostly waiting, because each round needs the last one's result.
 * The cursors of a draw do not depend on each other, so their rounds fill each other's gaps. */
#ifndef FAIRSETTLE_SHA256_H
#define FAIRSETTLE_SHA256_H

#include <stddef.h>
#include <stdint.h>

#define LANES 4

typedef struct { uint32_t word[8]; } sha_state;
typedef struct { uint8_t byte[64]; } sha_block;

/* Advances each of LANES states by its block. */
typedef void sha_compress(sha_state *states, const sha_block *blocks);

typedef struct {
    const char *name;
    sha_compress *compress;
} sha_engine;

extern const sha_state SHA_INITIAL;

/* The engines that this CPU can run, the fastest first. Returns how many. */
size_t sha_engines(sha_engine found[2]);

#endif

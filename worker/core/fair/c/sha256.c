#include "sha256.h"

/* The constants of FIPS 180-4. */
const sha_state SHA_INITIAL = {{
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
}};

static const uint32_t K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

/* Unrolled whole, the arrays below live in registers. */
#define UNROLLED _Pragma("GCC unroll 16")
#define EACH_LANE UNROLLED for (int lane = 0; lane < LANES; lane++)

static uint32_t rotate(uint32_t x, int bits) { return x >> bits | x << (32 - bits); }

static void compress_portable(sha_state *states, const sha_block *blocks) {
    /* The lanes are the inner dimension, so that a compiler can give each a vector's slot. */
    uint32_t w[64][LANES], v[8][LANES];
    EACH_LANE {
        const uint8_t *b = blocks[lane].byte;
        for (int i = 0; i < 16; i++, b += 4)
            w[i][lane] = (uint32_t)b[0] << 24 | (uint32_t)b[1] << 16 | (uint32_t)b[2] << 8 | b[3];
        for (int i = 0; i < 8; i++) v[i][lane] = states[lane].word[i];
    }
    for (int i = 16; i < 64; i++)
        for (int lane = 0; lane < LANES; lane++) {
            uint32_t x = w[i - 15][lane], y = w[i - 2][lane];
            w[i][lane] = w[i - 16][lane] + (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) +
                         w[i - 7][lane] + (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
        }
    for (int i = 0; i < 64; i++)
        for (int lane = 0; lane < LANES; lane++) {
            uint32_t a = v[0][lane], b = v[1][lane], c = v[2][lane], d = v[3][lane];
            uint32_t e = v[4][lane], f = v[5][lane], g = v[6][lane], h = v[7][lane];
            uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
                          ((e & f) ^ (~e & g)) + K[i] + w[i][lane];
            uint32_t t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) +
                          ((a & b) ^ (a & c) ^ (b & c));
            v[0][lane] = t1 + t2, v[1][lane] = a, v[2][lane] = b, v[3][lane] = c;
            v[4][lane] = d + t1, v[5][lane] = e, v[6][lane] = f, v[7][lane] = g;
        }
    EACH_LANE for (int i = 0; i < 8; i++) states[lane].word[i] += v[i][lane];
}

#if defined(__x86_64__) && defined(__GNUC__)
#include <cpuid.h>
#include <immintrin.h>
#define HARDWARE "sha-ni"

static int has_hardware(void) {
    unsigned a, b, c, d;
    return __get_cpuid(1, &a, &b, &c, &d) && (c & bit_SSE4_1) &&
           __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_SHA);
}

#define LOAD(from) _mm_loadu_si128((const __m128i *)(from))

__attribute__((target("sha,sse4.1")))
static void compress_hardware(sha_state *states, const sha_block *blocks) {
    const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    __m128i abef[LANES], cdgh[LANES], w[LANES][4];
    EACH_LANE {
        /* The instructions want the working variables in two other groups of four. */
        __m128i dcba = _mm_shuffle_epi32(LOAD(states[lane].word), 0x1B);
        __m128i hgfe = _mm_shuffle_epi32(LOAD(states[lane].word + 4), 0x1B);
        abef[lane] = _mm_unpackhi_epi64(hgfe, dcba);
        cdgh[lane] = _mm_unpacklo_epi64(hgfe, dcba);
    }
    UNROLLED for (int i = 0; i < 16; i++) EACH_LANE {
        __m128i *m = w[lane];
        if (i < 4) {
            m[i] = _mm_shuffle_epi8(LOAD(blocks[lane].byte + 16 * i), big_endian);
        } else {
            __m128i sum = _mm_add_epi32(_mm_sha256msg1_epu32(m[i % 4], m[(i + 1) % 4]),
                                        _mm_alignr_epi8(m[(i + 3) % 4], m[(i + 2) % 4], 4));
            m[i % 4] = _mm_sha256msg2_epu32(sum, m[(i + 3) % 4]);
        }
        __m128i input = _mm_add_epi32(m[i % 4], LOAD(K + 4 * i));
        cdgh[lane] = _mm_sha256rnds2_epu32(cdgh[lane], abef[lane], input);
        abef[lane] = _mm_sha256rnds2_epu32(abef[lane], cdgh[lane], _mm_srli_si128(input, 8));
    }
    EACH_LANE {
        uint32_t *word = states[lane].word;
        __m128i abcd = _mm_shuffle_epi32(_mm_unpackhi_epi64(cdgh[lane], abef[lane]), 0x1B);
        __m128i efgh = _mm_shuffle_epi32(_mm_unpacklo_epi64(cdgh[lane], abef[lane]), 0x1B);
        _mm_storeu_si128((__m128i *)word, _mm_add_epi32(abcd, LOAD(word)));
        _mm_storeu_si128((__m128i *)(word + 4), _mm_add_epi32(efgh, LOAD(word + 4)));
    }
}

/* Before version 16, clang has these intrinsics only where the whole build may use them. */
#elif defined(__AARCH64EL__) && (defined(__ARM_FEATURE_SHA2) || \
      (defined(__linux__) && (!defined(__clang__) || __clang_major__ >= 16)))
#include <arm_neon.h>
#define HARDWARE "armv8-sha2"

#ifdef __ARM_FEATURE_SHA2
static int has_hardware(void) { return 1; }
#else
#include <sys/auxv.h>
static int has_hardware(void) { return (getauxval(AT_HWCAP) & HWCAP_SHA2) != 0; }

__attribute__((target("+crypto")))
#endif
static void compress_hardware(sha_state *states, const sha_block *blocks) {
    uint32x4_t abcd[LANES], efgh[LANES], w[LANES][4];
    EACH_LANE {
        abcd[lane] = vld1q_u32(states[lane].word);
        efgh[lane] = vld1q_u32(states[lane].word + 4);
    }
    UNROLLED for (int i = 0; i < 16; i++) EACH_LANE {
        uint32x4_t *m = w[lane];
        if (i < 4)
            m[i] = vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(blocks[lane].byte + 16 * i)));
        else
            m[i % 4] = vsha256su1q_u32(vsha256su0q_u32(m[i % 4], m[(i + 1) % 4]),
                                       m[(i + 2) % 4], m[(i + 3) % 4]);
        uint32x4_t input = vaddq_u32(m[i % 4], vld1q_u32(K + 4 * i)), before = abcd[lane];
        abcd[lane] = vsha256hq_u32(before, efgh[lane], input);
        efgh[lane] = vsha256h2q_u32(efgh[lane], before, input);
    }
    EACH_LANE {
        uint32_t *word = states[lane].word;
        vst1q_u32(word, vaddq_u32(abcd[lane], vld1q_u32(word)));
        vst1q_u32(word + 4, vaddq_u32(efgh[lane], vld1q_u32(word + 4)));
    }
}
#endif

size_t sha_engines(sha_engine found[2]) {
    size_t count = 0;
#ifdef HARDWARE
    if (has_hardware()) found[count++] = (sha_engine){HARDWARE, compress_hardware};
#endif
    found[count++] = (sha_engine){"portable", compress_portable};
    return count;
}

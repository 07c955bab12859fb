/* Runs the kernel without Python, so that sanitizers and other CPUs can.
 *
 * With no argument it names its engines. Given one, it answers each request on standard input:
 *   h DIGEST REMAINING                                               an index, as one byte
 *   d SCHEME NONCE SERVER_SIZE CLIENT_SIZE POOLS_SIZE:<their bytes>  the round's numbers */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "draw.h"

/* Every buffer has its exact size, so that one byte too far is caught. */
static uint8_t *read_bytes(size_t size) {
    uint8_t *bytes = malloc(size);
    if (!bytes || fread(bytes, 1, size, stdin) != size) exit(2);
    return bytes;
}

static void answer_hop(void) {
    uint64_t digest;
    unsigned remaining;
    if (scanf("%" SCNu64 " %u", &digest, &remaining) != 2) exit(2);
    putchar((int)hop_index(digest, remaining));
}

static void answer_draw(sha_compress *compress) {
    uint64_t nonce;
    size_t server_size, client_size, pools_size, cursors = 0;
    int how;
    if (scanf("%d %" SCNu64 " %zu %zu %zu:", &how, &nonce, &server_size, &client_size,
              &pools_size) != 5)
        exit(2);
    uint8_t *server = read_bytes(server_size), *client = read_bytes(client_size);
    pool *pools = (pool *)read_bytes(pools_size);
    size_t pool_count = pools_size / sizeof(pool);
    for (size_t p = 0; p < pool_count; p++) cursors += pools[p].take;
    uint8_t *numbers = malloc(cursors);
    if (!numbers) exit(2);
    seed_state seed = prepare_seed(compress, (text){server, server_size});
    draw_round(compress, (scheme)how, &seed, (text){client, client_size}, nonce, pools, pool_count,
               numbers);
    fwrite(numbers, 1, cursors, stdout);
    free(server), free(client), free(pools), free(numbers);
}

int main(int count, char **arguments) {
    sha_engine engines[2];
    size_t engine_count = sha_engines(engines);
    for (size_t e = 0; e < engine_count; e++) {
        if (count == 1) {
            puts(engines[e].name);
        } else if (strcmp(arguments[1], engines[e].name) == 0) {
            for (int request; (request = getchar()) != EOF;) {
                if (request == 'h') answer_hop();
                else answer_draw(engines[e].compress);
            }
        }
    }
    return 0;
}

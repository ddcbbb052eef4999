/* Fast memory for Jansson's parser. */
#include "parser_pool.h"

#include <jansson.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

/* Several times what a default run needs. Pages that are not touched cost nothing. */
#define POOL_BYTES ((size_t)16 << 20)

static _Thread_local struct {
    char *bytes;
    size_t used;
    bool active;
} pool;

static void *allocate(size_t size)
{
    if (!pool.active || size >= POOL_BYTES - pool.used)
        return malloc(size);

    void *piece = pool.bytes + pool.used;
    pool.used += roundup(size, alignof(max_align_t));
    return piece;
}

static void release(void *piece)
{
    if (!pool.bytes || (uintptr_t)piece - (uintptr_t)pool.bytes >= POOL_BYTES)
        free(piece);
}

void parser_pool_install(void)
{
    json_set_alloc_funcs(allocate, release);
}

void parser_pool_remove(void)
{
    json_set_alloc_funcs(malloc, free);
}

void parser_pool_open(void)
{
    pool.bytes = malloc(POOL_BYTES);
}

void parser_pool_close(void)
{
    free(pool.bytes);
    pool.bytes = NULL;
}

void parser_pool_begin(void)
{
    pool.used = 0;
    pool.active = pool.bytes != NULL;
}

void parser_pool_end(void)
{
    pool.active = false;
}

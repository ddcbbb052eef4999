/* Fixes the places of the thread's variables, the environment, new mappings and the heap. */
#include "fixed_layout.h"

#include "machine/cache.h"

#include <limits.h>
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PADDED_PATH_BYTES (PATH_MAX / 2)              /* leaves room for what follows $ORIGIN */
#define VARIABLE_BYTES_MAX ((128 << 10) + LINE_BYTES) /* Linux's limit, and on to the next set */
#define SMALLEST_CHUNK_BYTES 32
#define CHUNKS_MAX                                                                                 \
    (4 * FIXED_LAYOUT_BYTES / SMALLEST_CHUNK_BYTES) /* another malloc may never arrive */
#define CACHED_CHUNK_BYTES_MAX 1032 /* glibc keeps up to 16 freed chunks of each smaller size */

/* The loader puts errno, the stack's canary and malloc's cache behind the paths that it has copied,
 * and aligns them as the strictest variable of the thread asks. */
static __thread volatile char alignment __attribute__((aligned(32 << 10)));

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): all that is taken here is meant to stay taken */

static char *map(size_t bytes, int protection)
{
    return mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Fills the gaps between older mappings too, which may hold the first boundaries. */
static void align_mappings(void)
{
    for (uint32_t boundaries = 0; boundaries < 4;) {
        const char *page = map(PAGE_BYTES, PROT_NONE);

        boundaries += page == MAP_FAILED || (uintptr_t)page % FIXED_LAYOUT_BYTES == 0;
    }
}

/* The kernel's getenv reads the list, and the start of each variable. */
static void move_environment(void)
{
    size_t count = 0;

    while (environ[count])
        count++;

    char **list = (char **)map((count + 1) * VARIABLE_BYTES_MAX, PROT_READ | PROT_WRITE);
    if (list == MAP_FAILED)
        return;
    for (size_t i = 0; i < count; i++)
        list[i] =
            memcpy((char *)list + (i + 1) * VARIABLE_BYTES_MAX, environ[i], strlen(environ[i]) + 1);
    environ = list;
}

const char *fixed_layout_for_loading(const char *library)
{
    static char padded[PADDED_PATH_BYTES];
    const size_t bytes = strlen(library) + 1;

    alignment = 0;
    align_mappings();
    move_environment();
    if (bytes > sizeof padded)
        return library;
    memset(padded, '/', sizeof padded);
    memcpy(padded + sizeof padded - bytes, library, bytes);
    return padded;
}

static uintptr_t take(size_t bytes)
{
    void *volatile chunk = malloc(bytes);

    return (uintptr_t)chunk;
}

void fixed_layout_for_running(void)
{
    align_mappings();
    for (size_t bytes = CACHED_CHUNK_BYTES_MAX; bytes > 16; bytes -= 16) {
        for (uint32_t i = 0; i < 16; i++)
            take(bytes);
    }

    /* Past the heap's present end, no chunk is left free. The long way there also sweeps the L1 and
     * the L2, whose order of replacement would remember the loader. */
    const uintptr_t far = (uintptr_t)sbrk(0) + FIXED_LAYOUT_BYTES;
    uintptr_t last = 1;
    for (uint32_t taken = 0; taken < CHUNKS_MAX && (last < far || last % FIXED_LAYOUT_BYTES);
         taken++, last = take(1)) {
        if (last >= far && last % SMALLEST_CHUNK_BYTES)
            take(SMALLEST_CHUNK_BYTES); /* with its header, a chunk and a half */
    }
    malloc_trim(0);
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

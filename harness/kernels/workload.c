/* Gives a kernel its memory, and sets up a user's kernel. */
#include "workload.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

/* A user's kernel that needs a larger --size must crash, and not overwrite its worker. */
#define GUARD_BYTES (16 << 20)

/* For a user's kernel without kernel_prepare: the buffer is as warm as its size allows. */
static void warm_buffer(void *buffer, size_t bytes)
{
    struct prepared prepared = {buffer, bytes, NULL}, *state = &prepared;

    KERNEL_ASM(HOT_LOADS_PREPARE);
}

static void warm_buffer_by_reference(void *buffer, size_t address)
{
    warm_buffer(buffer, *(const size_t *)address); /* NOLINT(performance-no-int-to-ptr) */
}

static int map_memory(struct workload *workload, const struct cache *l1d, struct rdpmc_error *error)
{
    const enum kernel_id id = workload->id;
    const uint64_t span = kernels[id].spreads ? RING_SPREAD * l1d->bytes : workload->bytes;
    const uint64_t usable = (kernels[id].cold ? 2 : 1) * span + KERNEL_SLACK_BYTES;
    const uint64_t pages = (usable + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;

    workload->mapped_bytes = id == KERNEL_USER ? pages + GUARD_BYTES : usable;
    workload->base = mmap(NULL, workload->mapped_bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (workload->base == MAP_FAILED ||
        (id == KERNEL_USER && mprotect(workload->base + pages, GUARD_BYTES, PROT_NONE)))
        return rdpmc_fail(error, -ENOMEM, "cannot allocate %" PRIu64 " bytes: %s", usable,
                          strerror(errno));

    /* Unwritten pages are all the kernel's one zero page, and equal pages may be merged. A user's
     * buffer is promised to hold zeros. */
    for (uint64_t offset = 0; offset < usable; offset += PAGE_BYTES)
        *(volatile uint64_t *)(workload->base + offset) = id == KERNEL_USER ? 0 : offset + 1;
    if (kernels[id].fill)
        kernels[id].fill(workload->base, workload->bytes, l1d);
    return 0;
}

static void set_up_user_kernel(struct workload *workload, const struct user_functions *user)
{
    user_function *const warm = user->by_reference ? warm_buffer_by_reference : warm_buffer;

    workload->user_kernel = user->of[USER_KERNEL];
    workload->user_prepare = user->of[USER_PREPARE] ? user->of[USER_PREPARE] : warm;
    workload->user_empty = user->of[USER_EMPTY];
    workload->user_bytes = user->by_reference ? (uintptr_t)&workload->bytes : workload->bytes;
    if (user->of[USER_SETUP])
        user->of[USER_SETUP](workload->base, workload->user_bytes);
}

int workload_create(struct workload *workload, enum kernel_id id, uint64_t bytes,
                    const struct cache *l1d, const struct user_code *code,
                    struct rdpmc_error *error)
{
    struct user_functions user;

    *workload = (struct workload){.id = id, .bytes = bytes};
    if (id != KERNEL_USER)
        return map_memory(workload, l1d, error);
    if (user_code_load(&user, code, error) || map_memory(workload, l1d, error)) {
        user_code_leave();
        return error->code;
    }
    set_up_user_kernel(workload, &user);
    return 0;
}

void workload_move(struct workload *workload, uint32_t line_shift, const struct cache *l1d)
{
    if (workload->base) {
        workload->base = workload->base - workload->line_shift + line_shift;
        if (kernels[workload->id].fill)
            kernels[workload->id].fill(workload->base, workload->bytes, l1d);
    }
    workload->line_shift = line_shift;
}

void workload_destroy(struct workload *workload)
{
    munmap(workload->base - workload->line_shift, workload->mapped_bytes);
    user_code_leave();
}

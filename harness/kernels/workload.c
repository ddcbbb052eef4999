/* Gives a kernel its memory, and loads a user's kernel. */
#include "workload.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

/* For a user's kernel without kernel_prepare: the buffer is as warm as its size allows. */
static void warm_buffer(void *buffer, size_t bytes)
{
    struct prepared prepared = {buffer, bytes, NULL}, *state = &prepared;

    KERNEL_ASM(HOT_LOADS_PREPARE);
}

static int load_user_kernel(struct workload *workload, const char *library,
                            struct rdpmc_error *error)
{
    void *handle = dlopen(library, RTLD_NOW);

    if (!handle)
        return rdpmc_fail(error, -EINVAL, "cannot load it: %s", dlerror());
    workload->user_kernel = (user_function *)dlsym(handle, "kernel");
    workload->user_prepare = (user_function *)dlsym(handle, "kernel_prepare");
    if (!workload->user_prepare)
        workload->user_prepare = warm_buffer;
    if (!workload->user_kernel)
        return rdpmc_fail(error, -EINVAL,
                          "it does not export 'void kernel(void *buffer, size_t bytes)' (it must "
                          "not be static, and in C++ it needs extern \"C\")");
    return 0;
}

int workload_create(struct workload *workload, enum kernel_id id, uint64_t bytes,
                    const struct cache *l1d, const char *library, struct rdpmc_error *error)
{
    *workload = (struct workload){.id = id, .bytes = bytes};
    if (id == KERNEL_USER && load_user_kernel(workload, library, error))
        return -EINVAL;
    workload->mapped_bytes = (kernels[id].cold ? 2 : 1) * bytes + KERNEL_SLACK_BYTES;
    workload->base = mmap(NULL, workload->mapped_bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (workload->base == MAP_FAILED)
        return rdpmc_fail(error, -ENOMEM, "cannot allocate %" PRIu64 " bytes: %s",
                          workload->mapped_bytes, strerror(errno));

    /* Unwritten pages are all the kernel's one zero page, and equal pages may be merged. A user's
     * buffer is promised to hold zeros. */
    for (uint64_t offset = 0; offset < workload->mapped_bytes; offset += PAGE_BYTES)
        *(volatile uint64_t *)(workload->base + offset) = id == KERNEL_USER ? 0 : offset + 1;
    if (kernels[id].fill)
        kernels[id].fill(workload->base, bytes, l1d);
    return 0;
}

void workload_destroy(struct workload *workload)
{
    munmap(workload->base, workload->mapped_bytes);
}

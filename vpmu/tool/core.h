/* Valgrind's core as the tool uses it: the SDK, and the few entry points that libcoregrind exports
 * without a header. A tool has no libc. */
#ifndef VPMU_CORE_H
#define VPMU_CORE_H

#include <asm/unistd.h>
#include <linux/errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pub_tool_basics.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_mallocfree.h"

#define PAGE_BYTES 4096
#define MAIN_THREAD 1
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

SysRes VG_(do_syscall)(UWord number, UWord, UWord, UWord, UWord, UWord, UWord, UWord, UWord);
/* Moves a descriptor above those that the guest may use, and sets close-on-exec. */
Int VG_(safe_fd)(Int fd);
void VG_(set_SP)(ThreadId, Addr sp);
void VG_(demangle)(Bool cxx, Bool valgrinds_own, const HChar *name, const HChar **result);
Bool VG_(extend_stack)(ThreadId, Addr down_to);
/* The SDK's wrapper, VG_(am_shadow_alloc), changed its type between 3.20 and 3.23. */
SysRes VG_(am_mmap_anon_float_valgrind)(SizeT length);
SysRes VG_(am_mmap_anon_float_client)(SizeT length, Int protection);
Bool VG_(am_notify_munmap)(Addr start, SizeT length);
SysRes vgModuleLocal_generic_PRE_sys_mmap(ThreadId, UWord start, UWord length, UWord protection,
                                          UWord flags, UWord fd, Off64T offset);

/* Prints a line of ours on the standard error that the process began with. */
#define COMPLAIN(format, ...) VG_(printf)("pmc-vpmu: " format "\n", ##__VA_ARGS__)

static inline int64_t core_result(SysRes result)
{
    return sr_isError(result) ? -(int64_t)sr_Err(result) : (int64_t)sr_Res(result);
}

static inline int64_t host_call_with(uint64_t number, const uint64_t a[6])
{
    return core_result(VG_(do_syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5], 0, 0));
}

/* A system call to the real kernel; gives its result or a negative errno. */
#define HOST_CALL(name, ...) host_call_with(__NR_##name, (const uint64_t[6]){__VA_ARGS__})

static inline bool guest_read(void *to, uint64_t address, size_t bytes)
{
    if (!VG_(am_is_valid_for_client)(address, bytes, VKI_PROT_READ))
        return false;
    VG_(memcpy)(to, (const void *)address, bytes);
    return true;
}

/* False also if it does not fit. */
static inline bool guest_read_string(char *to, uint64_t address, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++, address++) {
        if ((i == 0 || address % PAGE_BYTES == 0) &&
            !VG_(am_is_valid_for_client)(address, 1, VKI_PROT_READ))
            return false;
        to[i] = *(const char *)address;
        if (!to[i])
            return true;
    }
    return false;
}

static inline bool guest_write(uint64_t address, const void *from, size_t bytes)
{
    if (!VG_(am_is_valid_for_client)(address, bytes, VKI_PROT_WRITE))
        return false;
    VG_(memcpy)((void *)address, from, bytes);
    return true;
}

/* The first pair of that type in the auxiliary vector, which follows the environment; or its end.
 */
static inline uint64_t *guest_auxiliary_entry(uint64_t type)
{
    char **variable = VG_(client_envp);

    while (*variable++)
        continue;

    uint64_t *entry = (uint64_t *)variable;
    while (entry[0] && entry[0] != type)
        entry += 2;
    return entry;
}

/* What a system call's handler returns to leave the call to Valgrind and the real kernel. */
#define PASS_ON INT64_MIN

#endif

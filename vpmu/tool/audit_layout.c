/* What varies is padded to a round size, or made the same each time. */
#include "audit_layout.h"

#include <linux/auxvec.h>

#include "pub_tool_machine.h"

#include "machine.h"

/* An L2 of 2M and 16 ways repeats its sets at this distance. */
#define STACK_STEP (UINT64_C(128) << 10)
#define FOLDER_STEP 512
#define OUTPUT_FOLDER "/papi_hl_output"

uint64_t layout_entry_point(void)
{
    static uint64_t address; /* the program may overwrite the vector */

    if (!address)
        address = guest_auxiliary_entry(AT_ENTRY)[1];
    return address;
}

/* The strings stay at the top. The vectors that point to them move down, and the stack with them.
 */
void layout_fix_stack(void)
{
    const uint64_t from = VG_(get_SP)(MAIN_THREAD);
    const uint64_t bytes = (uint64_t)(guest_auxiliary_entry(AT_NULL) + 2) - from;
    const uint64_t top = VG_PGROUNDUP(VG_(thread_get_stack_max)(MAIN_THREAD));
    const uint64_t to = top - VG_ROUNDUP(top - from + bytes, STACK_STEP);

    if (4 * (top - to) <= VG_(thread_get_stack_size)(MAIN_THREAD) &&
        guest_write(to, (const void *)from, bytes))
        VG_(set_SP)(MAIN_THREAD, to);
}

/* PAPI keeps the path on the heap. More slashes leave its meaning as it is. */
static int64_t give_padded_folder(uint64_t buffer, uint64_t bytes)
{
    char path[SETTINGS_PATH_BYTES / 2];
    const int64_t length = HOST_CALL(getcwd, (uint64_t)path, sizeof path);
    const uint64_t padded = VG_ROUNDUP(length, FOLDER_STEP);

    if (length <= 0 || padded > bytes)
        return PASS_ON;
    VG_(memset)(path + length - 1, '/', padded - length);
    path[padded - 1] = '\0';
    return guest_write(buffer, path, padded) ? (int64_t)padded : PASS_ON;
}

/* On finding the folder of an earlier run, PAPI loads the time zone onto the heap. So it always
 * finds one. It renames none that is from the future. */
static int64_t give_output_folder(uint64_t path_address, uint64_t status_address)
{
    static char path[SETTINGS_PATH_BYTES];
    struct vki_stat status;

    if (!guest_read_string(path, path_address, sizeof path) || !VG_(strrchr)(path, '/') ||
        VG_(strcmp)(VG_(strrchr)(path, '/'), OUTPUT_FOLDER) ||
        HOST_CALL(stat, (uint64_t)path, (uint64_t)&status) != -ENOENT)
        return PASS_ON;
    status = (struct vki_stat){.st_mode = VKI_S_IFDIR, .st_mtime = INT64_MAX};
    return guest_write(status_address, &status, sizeof status) ? 0 : PASS_ON;
}

int64_t layout_serve_syscall(uint64_t number, const uint64_t arguments[6])
{
    switch (number) {
    case __NR_getcwd:
        return give_padded_folder(arguments[0], arguments[1]);
    case __NR_stat:
        return give_output_folder(arguments[0], arguments[1]);
    case __NR_newfstatat:
        return give_output_folder(arguments[1], arguments[2]);
    default:
        return PASS_ON;
    }
}

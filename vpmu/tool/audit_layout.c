/* Each pads what varies to a round size. */
#include "audit_layout.h"

#include <linux/auxvec.h>

#include "pub_tool_machine.h"

#include "machine.h"

/* An L2 of 2M and 16 ways repeats its sets at this distance. */
#define STACK_STEP (UINT64_C(128) << 10)
#define FOLDER_STEP 512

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

/* More slashes leave a path's meaning as it is. */
int64_t layout_padded_folder(uint64_t buffer, uint64_t bytes)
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

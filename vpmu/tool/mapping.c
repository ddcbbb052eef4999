/* The guest maps the event's page of the machine's file, through the event's own descriptor. The
 * mapping thereby keeps the event open, as a real one does. */
#include "mapping.h"

#include <linux/mman.h>

#include "pub_tool_tooliface.h"
#include "pub_tool_xarray.h"

#include "counter.h"

struct mapping {
    uint64_t start, bytes;
    const struct event *hardware; /* NULL for a software event */
};

enum {
    START,
    BYTES,
    PROTECTION,
    FLAGS,
    FD,
    OFFSET
};

static XArray *mappings;
static uint32_t hardware_mappings; /* a child keeps its parent's count for good, as on Linux */

static void on_unmap(Addr start, SizeT bytes)
{
    for (Word i = VG_(sizeXA)(mappings) - 1; i >= 0; i--) {
        const struct mapping *mapping = VG_(indexXA)(mappings, i);

        if (mapping->start - start < bytes) {
            hardware_mappings -= mapping->hardware != NULL;
            VG_(removeIndexXA)(mappings, i);
        }
    }
}

/* MAP_FIXED replaces what was there. */
static void on_map(Addr start, SizeT bytes, Bool readable, Bool writable, Bool code, ULong symbols)
{
    (void)readable, (void)writable, (void)code, (void)symbols;
    on_unmap(start, bytes);
}

/* Before it maps libc, the loader maps pages for the paths that it was given. They fall into this
 * gap, which is too small for libc or libm. So no variable's length moves those in the L2. */
static void leave_gap(void)
{
    const uint64_t bytes = 768 << 10;
    const int64_t start = core_result(VG_(am_mmap_anon_float_client)(bytes + PAGE_BYTES, 0));

    if (start > 0 && HOST_CALL(munmap, start, bytes) == 0)
        VG_(am_notify_munmap)(start, bytes);
}

void mapping_init(void)
{
    leave_gap();
    mappings = VG_(newXA)(VG_(malloc), "vpmu.mappings", VG_(free), sizeof(struct mapping));
    VG_(track_die_mem_munmap)(on_unmap);
    VG_(track_new_mem_mmap)(on_map);
}

static int64_t guest_mmap(ThreadId thread, const uint64_t a[6])
{
    return core_result(vgModuleLocal_generic_PRE_sys_mmap(thread, a[START], a[BYTES], a[PROTECTION],
                                                          a[FLAGS], a[FD], (Off64T)a[OFFSET]));
}

static bool is_valid_request(const struct event *event, const uint64_t a[6])
{
    const uint64_t bytes = VG_PGROUNDUP(a[BYTES]), ring_pages = bytes / PAGE_BYTES - 1;

    for (Word i = 0; i < VG_(sizeXA)(mappings); i++) {
        const struct mapping *mapping = VG_(indexXA)(mappings, i);

        if (mapping->hardware == event && mapping->bytes != bytes)
            return false;
    }
    return bytes && a[FLAGS] & MAP_SHARED && !a[OFFSET] && !(ring_pages & (ring_pages - 1)) &&
           !(event->flags & ATTR_INHERIT && event->cpu < 0);
}

/* Nothing is ever sampled, so a ring buffer after the page is plain empty memory. */
static int64_t map_hardware(ThreadId thread, struct event *event, const uint64_t a[6])
{
    const uint64_t bytes = VG_PGROUNDUP(a[BYTES]);
    union user_page *page = counter_page(event);

    if (!is_valid_request(event, a))
        return -EINVAL;

    const int64_t start =
        guest_mmap(thread, (const uint64_t[6]){a[START], bytes, a[PROTECTION],
                                               (a[FLAGS] & MAP_FIXED) | MAP_PRIVATE | MAP_ANONYMOUS,
                                               (uint64_t)-1, 0});
    if (start < 0)
        return start;

    const int64_t result = guest_mmap(
        thread, (const uint64_t[6]){start, PAGE_BYTES, a[PROTECTION], MAP_SHARED | MAP_FIXED, a[FD],
                                    (uint64_t)page - (uint64_t)&machine});
    if (result < 0)
        return result;
    HOST_CALL(madvise, start, bytes, MADV_DONTFORK);
    if (!event->has_page) {
        VG_(memset)(page, 0, sizeof *page);
        page->fields.size = offsetof(struct perf_event_mmap_page, __reserved);
        page->fields.data_offset = PAGE_BYTES;
    }
    page->fields.data_size = bytes - PAGE_BYTES;
    event->has_page = true;
    counter_publish(event);
    return start;
}

int64_t mapping_create(ThreadId thread, struct event *event, const uint64_t arguments[6])
{
    const int64_t start =
        event->model ? map_hardware(thread, event, arguments) : guest_mmap(thread, arguments);
    const struct mapping mapping = {start, VG_PGROUNDUP(arguments[BYTES]),
                                    event->model ? event : NULL};

    if (start >= 0) {
        VG_(addToXA)(mappings, &mapping);
        hardware_mappings += mapping.hardware != NULL;
    }
    return start;
}

bool mapping_permits_rdpmc(void)
{
    return (hardware_mappings || machine.settings.presets) && !machine_has_fault(FAULT_NO_RDPMC);
}

/* The kernel has dropped them already, but Valgrind would go on thinking the addresses taken. */
void mapping_forget_all(void)
{
    for (Word i = 0; i < VG_(sizeXA)(mappings); i++) {
        const struct mapping *mapping = VG_(indexXA)(mappings, i);

        HOST_CALL(munmap, mapping->start, mapping->bytes);
        VG_(am_notify_munmap)(mapping->start, mapping->bytes);
    }
    VG_(dropTailXA)(mappings, VG_(sizeXA)(mappings));
}

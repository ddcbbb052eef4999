/* A call is over once the stack pointer has passed the slot of its return address, which covers
 * tail calls, exceptions and longjmp. */
#include "audit.h"

#include <linux/mman.h>

#include "pub_tool_machine.h"

#include "audit_data.h"
#include "audit_layout.h"
#include "audit_misses.h"
#include "audit_pinning.h"
#include "audit_ring.h"
#include "audit_thread.h"
#include "audit_turns.h"
#include "cache.h"
#include "process.h"

#define FIRST_FRAMES 64
/* A call without a reading is set-up if it is this long. Adding one event takes far longer. */
#define SET_UP_INSTRUCTIONS 10000

void audit_init(void)
{
    if (!machine.settings.audit[0])
        return;
    audit_ring_attach(machine.settings.audit);
    object_note_entry(layout_entry_point());
    audit_thread_init();
    pinning_init();
    turns_init();
    data_init();
}

void audit_begin_process(void)
{
    const uint64_t stack_bytes = VG_(thread_get_stack_size)(MAIN_THREAD);

    if (!machine.settings.audit[0])
        return;
    layout_fix_stack();
    data_assign(VG_(thread_get_stack_max)(MAIN_THREAD) + 1 - stack_bytes, stack_bytes, DATUM_STACK);
    data_note_file(layout_entry_point());
    data_note_file(VG_(get_IP)(MAIN_THREAD));
}

/* What the linker left in the caches depends on the environment. */
void audit_on_entry_point(void)
{
    audit_thread_tell_start();
    cache_empty_all();
}

static void copy_cost(struct audit_cost *to, const struct audit_cost *from)
{
    for (uint32_t i = 0; i < TALLY_COUNT; i++)
        to->work.of[i] = from->work.of[i];
    to->syscalls = from->syscalls;
    to->readings = from->readings;
    to->layer_fills = from->layer_fills;
}

static void enter_api(uint64_t slot)
{
    audit_thread_book();
    audited->api_slot = slot;
    audited->outermost = NULL;
    audited->has_read = audited->has_added = false;
    copy_cost(&audited->before, &audited->api);
    cache_count_clean(NULL);
}

static void leave_api(void)
{
    audit_thread_book();
    audited->api.readings += audited->has_read;
    for (uint32_t i = 0; !audited->has_read && i < TALLY_COUNT; i++)
        audited->aside.of[i] += audited->api.work.of[i] - audited->before.work.of[i];
    if (audited->outermost && (audited->has_added || !audited->has_read) &&
        audited->api.work.of[TALLY_INSTRUCTIONS] - audited->before.work.of[TALLY_INSTRUCTIONS] >=
            SET_UP_INSTRUCTIONS)
        cache_note_evictions(audited->outermost->name);
    audited->api_slot = NO_SLOT;
    cache_count_clean(&audited->clean);
}

/* `is_own`: the program or its layer made the call, and it succeeded. */
static void follow_windows(enum audit_kind kind, bool is_own)
{
    audited->has_added |= kind == AUDIT_CREATE || kind == AUDIT_ADD;
    audited->has_read |= kind >= AUDIT_START;
    if (!is_own)
        return;
    if (kind == AUDIT_START || kind == AUDIT_MARKER_START || kind == AUDIT_REGION_BEGIN)
        audit_thread_open_window();
    if (kind == AUDIT_STOP || kind == AUDIT_MARKER_STOP || kind == AUDIT_REGION_END)
        audit_thread_close_window();
}

/* No frames are pushed inside the API, so the last is the program's call of it. */
static void describe_thread(struct audit_call *call)
{
    call->frame_count = 0;
    for (uint32_t i = 0; i < audited->depth && i < AUDIT_FRAMES; i++) {
        const struct frame *frame = &audited->frames[audited->depth - 1 - i];

        if (i && object_is_runtime(frame->site.object))
            break;
        call->frames[call->frame_count++] =
            (struct audit_frame){{object_number(frame->site.object), frame->site.address},
                                 frame > audited->frames ? frame[-1].activation : 0};
    }
    for (uint32_t i = 0; i < TALLY_COUNT; i++) {
        call->program.of[i] = audited->program.of[i];
        call->aside.of[i] = audited->aside.of[i];
    }
    audit_thread_truth(&call->clean);
    copy_cost(&call->before, &audited->before);
    copy_cost(&call->after, &audited->api);
}

static void record_call(const struct pending *pending, int32_t result)
{
    const enum audit_kind kind = pending->call.function->kind;
    const uint64_t library = object_announce((struct place){pending->library, 0}).object;

    for (uint32_t i = 0; i < audited->depth && i < AUDIT_FRAMES; i++)
        object_announce(audited->frames[audited->depth - 1 - i].site);
    misses_tell();

    struct audit_call *call =
        audit_call_claim(&pending->call, result, process_task(), object_linkage(pending->library));
    call->library = library;
    call->inner = pending == &audited->low_level && audited->high_level.call.function;
    call->layered = audited->outermost->role == ROLE_LAYER;
    if (pending == &audited->low_level)
        describe_thread(call);
    else
        call->after.syscalls = audited->api.syscalls;

    const bool is_own = !call->failed && !call->inner;
    audit_ring_publish();
    follow_windows(kind, is_own);
}

/* A call that was left by other means than its own return gave no result. */
static void finish_if_over(struct pending *pending, uint64_t sp, int32_t result)
{
    if (!pending->call.function || sp <= pending->slot)
        return;
    audit_thread_book();
    if (pending->call.function->kind != AUDIT_NONE)
        record_call(pending, sp == pending->slot + sizeof sp ? result : -1);
    pending->call.function = NULL;
}

static void note_allocation(uint64_t start, uint64_t bytes)
{
    struct place calls[AUDIT_ALLOCATION_FRAMES];
    uint32_t count = 0;

    for (; count < LENGTH(calls) && count < audited->depth; count++)
        calls[count] = audited->frames[audited->depth - 1 - count].site;
    data_assign(start, bytes, data_allocated_by(calls, count));
}

static void finish_allocation(uint64_t sp, uint64_t result)
{
    const struct extent block = audit_call_block(&audited->allocation.call, result);

    if (sp == audited->allocation.slot + sizeof sp && block.start)
        note_allocation(block.start, block.bytes);
    audited->allocation.slot = NO_SLOT;
}

static inline void unwind(uint64_t sp, uint64_t result)
{
    if (UNLIKELY(sp > audited->allocation.slot))
        finish_allocation(sp, result);
    if (UNLIKELY(audit_is_in_api())) {
        finish_if_over(&audited->low_level, sp, (int32_t)result);
        finish_if_over(&audited->high_level, sp, (int32_t)result);
        if (sp > audited->api_slot)
            leave_api();
    }
    while (audited->depth && audited->frames[audited->depth - 1].slot < sp)
        audited->depth--;
}

static inline void push(uint64_t slot, struct object *object, uint64_t address)
{
    if (UNLIKELY(audited->depth == audited->room)) {
        audited->room = audited->room ? 2 * audited->room : FIRST_FRAMES;
        audited->frames =
            VG_(realloc)("vpmu.frames", audited->frames, audited->room * sizeof(struct frame));
    }
    audited->frames[audited->depth++] =
        (struct frame){slot, ++audited->activations, {object, address}};
}

void audit_on_call(uint64_t sp, struct object *object, uint64_t address, uint64_t is_api)
{
    unwind(sp, UINT64_MAX);
    if (audit_is_in_api())
        return;
    push(sp - sizeof sp, object, address);
    if (is_api)
        enter_api(sp - sizeof sp);
}

void audit_on_jump(uint64_t sp, struct object *object, uint64_t address)
{
    if (audit_is_in_api())
        return;
    push(sp, object, address);
    enter_api(sp);
}

void audit_on_return(uint64_t sp, uint64_t result)
{
    unwind(sp, result);
}

/* The one that the function's call is to become; NULL if it is part of another, or not followed. */
static struct pending *enter_function(uint64_t sp, struct object *library,
                                      const struct api_function *function)
{
    struct pending *pending =
        function->kind >= AUDIT_REGION_BEGIN ? &audited->high_level : &audited->low_level;

    if (!audit_is_in_api())
        enter_api(sp);
    if (!audited->outermost)
        audited->outermost = function;
    /* A library that only wraps the function does not have PAPI linked in. */
    if (pending->call.function && pending->call.function->kind == function->kind &&
        object_linkage(pending->library) == LINKAGE_EMBEDDED)
        pending->library = library;
    if (function->signature == TAKES_UNKNOWN || audited->low_level.call.function ||
        pending->call.function)
        return NULL;
    if (function->signature == TAKES_MARKER || function->signature == TAKES_FORTRAN_MARKER)
        pinning_take_cpu();
    if (audited->outermost->role == ROLE_LAYER)
        audit_thread_book();
    return pending;
}

void audit_on_entry(uint64_t sp, struct object *library, const struct api_function *function,
                    uint64_t first, uint64_t second, uint64_t third)
{
    struct pending *pending = function->role != ROLE_ALLOCATOR
                                  ? enter_function(sp, library, function)
                              : audited->allocation.slot == NO_SLOT ? &audited->allocation
                                                                    : NULL;

    if (!pending)
        return;
    pending->call.function = function;
    pending->call.arguments[0] = first;
    pending->call.arguments[1] = second;
    pending->call.arguments[2] = third;
    pending->slot = sp;
    pending->library = library;
    audit_call_begin(&pending->call);
}

int64_t audit_serve_syscall(uint64_t number, const uint64_t arguments[6])
{
    const struct api_function *function = audited ? audited->high_level.call.function : NULL;

    return function && function->kind == AUDIT_REGION_BEGIN
               ? layout_serve_syscall(number, arguments)
               : PASS_ON;
}

void audit_before_syscall(uint64_t number)
{
    if (!audited)
        return;
    if (audit_is_in_api())
        audited->api.syscalls++;
    else if (number == __NR_sched_setaffinity)
        pinning_leave_to_program();
    /* Or parent and child would both tell them. */
    if (number == __NR_clone || number == __NR_fork || number == __NR_vfork)
        misses_tell();
}

/* The linker maps all of a file first, and then each segment over that. */
void audit_after_syscall(ThreadId thread, uint64_t number, const UWord *arguments, uint64_t result)
{
    if (!machine.settings.audit[0] || (number != __NR_mmap && number != __NR_mremap))
        return;
    audit_thread_switch(thread); /* others may have run meanwhile */
    if (number == __NR_mremap) {
        data_assign(result, arguments[2], data_at(arguments[0]));
        return;
    }

    const uint64_t bytes = arguments[1], protection = arguments[2], flags = arguments[3];
    if (flags & MAP_STACK)
        data_assign(result, bytes, DATUM_STACK);
    else if (!(flags & MAP_FIXED) && (!protection || audited->allocation.slot != NO_SLOT))
        data_assign(result, bytes, DATUM_OTHER);
    else if (!(flags & MAP_FIXED))
        note_allocation(result, bytes);
    if ((protection & PROT_EXEC) && !(flags & MAP_ANONYMOUS)) {
        misses_forget_code();
        data_note_file(result);
    }
}

/* A call is known by the slot on the stack that holds its return address. It is over once the stack
 * pointer has passed that slot, which covers tail calls, exceptions and longjmp. */
#include "audit.h"

#include "pub_tool_threadstate.h"

#include "audit_ring.h"
#include "cache.h"
#include "process.h"

#define FIRST_FRAMES 64
#define MASK_WORDS (CPUS_MAX / 64)
#define NO_SLOT UINT64_MAX

struct frame {
    uint64_t slot;
    uint64_t activation; /* of the function that was called */
    struct place site;
};

struct pending {
    struct api_call call;
    uint64_t slot;
    struct object *library;
    struct audit_cost before;
};

struct thread {
    uint64_t number, activations;
    struct frame *frames;
    uint32_t depth, room;

    uint64_t api_slot;  /* NO_SLOT outside the API */
    uint32_t api_depth; /* the frames that are the program's */
    struct pending high_level, low_level;

    struct tallies program, clean;
    struct audit_cost api;
    bool is_pinned;
};

static struct thread **threads; /* by Valgrind's thread id; NULL without --audit */
static struct thread *running;
static struct tallies booked; /* what of `totals` has gone to a thread */
static uint64_t process_number;

static uint64_t allowed_cpus[MASK_WORDS];
static bool program_pins;

static uint64_t fresh_number(void)
{
    machine_lock();

    const uint64_t number = ++machine.serials;
    machine_unlock();
    return number;
}

void audit_init(void)
{
    if (!machine.settings.audit[0])
        return;
    audit_ring_attach(machine.settings.audit);
    threads = VG_(calloc)("vpmu.audit", VG_N_THREADS, sizeof(struct thread *));
    process_number = fresh_number();
    HOST_CALL(sched_getaffinity, 0, sizeof allowed_cpus, (uint64_t)allowed_cpus);
}

static bool is_in_api(void)
{
    return running->api_slot != NO_SLOT;
}

static void book_work(void)
{
    struct tallies *account = is_in_api() ? &running->api.work : &running->program;

    for (uint32_t i = 0; i < TALLY_COUNT; i++) {
        account->of[i] += totals.of[i] - booked.of[i];
        booked.of[i] = totals.of[i];
    }
}

static void set_api_slot(uint64_t slot)
{
    book_work();
    running->api_slot = slot;
    running->api_depth = running->depth;
    cache_count_clean(is_in_api() ? NULL : &running->clean);
}

void audit_switch_thread(ThreadId thread)
{
    if (!threads || (running && running == threads[thread]))
        return;
    if (running)
        book_work();
    if (!threads[thread]) {
        threads[thread] = VG_(calloc)("vpmu.audit", 1, sizeof(struct thread));
        threads[thread]->number = fresh_number();
        threads[thread]->api_slot = NO_SLOT;
    }
    running = threads[thread];
    cache_count_clean(is_in_api() ? NULL : &running->clean);
}

static void tell(enum audit_kind kind, uint64_t thread, uint64_t value)
{
    struct audit_record *record = audit_ring_claim(kind);

    record->process = process_number;
    record->thread = thread;
    record->values[0] = (int64_t)value;
    audit_ring_publish();
}

static void forget(ThreadId thread)
{
    if (running == threads[thread]) {
        book_work();
        running = NULL;
        cache_count_clean(NULL);
    }
    VG_(free)(threads[thread]->frames);
    VG_(free)(threads[thread]);
    threads[thread] = NULL;
}

void audit_end_thread(ThreadId thread)
{
    if (!threads || !threads[thread])
        return;
    tell(AUDIT_THREAD_EXIT, threads[thread]->number, 0);
    forget(thread);
}

void audit_end_process(void)
{
    if (threads)
        tell(AUDIT_PROCESS_EXIT, 0, 0);
}

void audit_note_fork(ThreadId survivor)
{
    const uint64_t parent = process_number;

    if (!threads)
        return;
    audit_switch_thread(survivor);
    book_work();
    booked = (struct tallies){{0}};
    for (ThreadId thread = 0; thread < VG_N_THREADS; thread++) {
        if (threads[thread] && thread != survivor)
            forget(thread);
    }
    process_number = fresh_number();
    running->number = fresh_number();
    running->is_pinned = false;
    tell(AUDIT_FORK, 0, parent);
}

void audit_note_syscall(uint64_t number)
{
    if (running && is_in_api())
        running->api.syscalls++;
    else if (number == __NR_sched_setaffinity)
        program_pins = true;
}

/* LIKWID counts by CPU, and leaves it to likwid-perfctr to give each thread one of its own. */
static void pin_running(void)
{
    uint64_t mask[MASK_WORDS] = {0};

    if (running->is_pinned || program_pins)
        return;
    running->is_pinned = true;
    machine_lock();
    for (uint32_t tries = 0; tries < CPUS_MAX; tries++) {
        const uint32_t cpu = machine.next_cpu++ % CPUS_MAX;

        mask[cpu / 64] = allowed_cpus[cpu / 64] & UINT64_C(1) << cpu % 64;
        if (mask[cpu / 64])
            break;
    }
    machine_unlock();
    HOST_CALL(sched_setaffinity, 0, sizeof mask, (uint64_t)mask);
    process_enter();
    process_leave();
}

static void list_frames(struct audit_frame frames[AUDIT_FRAMES], uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct frame *frame = &running->frames[running->api_depth - 1 - i];

        frames[i] = (struct audit_frame){{object_announce(frame->site.object), frame->site.address},
                                         frame > running->frames ? frame[-1].activation : 0};
    }
}

static void record_call(const struct pending *pending, int32_t result)
{
    const uint32_t frame_count =
        running->api_depth < AUDIT_FRAMES ? running->api_depth : AUDIT_FRAMES;
    const uint64_t library = object_announce(pending->library);
    struct audit_frame frames[AUDIT_FRAMES];

    list_frames(frames, frame_count);
    book_work();

    struct audit_record *record = audit_ring_claim(pending->call.function->kind);
    audit_call_describe(record, &pending->call, result, process_task());
    record->linkage = object_linkage(pending->library);
    record->inner = pending == &running->low_level && running->high_level.call.function;
    record->process = process_number;
    record->thread = running->number;
    record->library = library;
    for (uint32_t i = 0; i < TALLY_COUNT; i++) {
        record->program.of[i] = running->program.of[i];
        record->clean.of[i] =
            (i < TALLY_FIRST_OF_CACHES ? &running->program : &running->clean)->of[i];
        record->before.work.of[i] = pending->before.work.of[i];
        record->after.work.of[i] = running->api.work.of[i];
    }
    record->before.syscalls = pending->before.syscalls;
    record->after.syscalls = running->api.syscalls;
    record->frame_count = frame_count;
    for (uint32_t i = 0; i < frame_count; i++)
        record->frames[i] = frames[i];
    audit_ring_publish();
}

/* A call that was left by other means than its own return gave no result. */
static void finish_if_over(struct pending *pending, uint64_t sp, int32_t result)
{
    if (!pending->call.function || sp <= pending->slot)
        return;
    if (pending->call.function->kind != AUDIT_NONE)
        record_call(pending, sp == pending->slot + sizeof sp ? result : -1);
    pending->call.function = NULL;
}

static inline void unwind(uint64_t sp, int32_t result)
{
    if (UNLIKELY(is_in_api())) {
        finish_if_over(&running->low_level, sp, result);
        finish_if_over(&running->high_level, sp, result);
        if (sp > running->api_slot)
            set_api_slot(NO_SLOT);
    }
    while (running->depth && running->frames[running->depth - 1].slot < sp)
        running->depth--;
}

static inline void push(uint64_t slot, struct object *object, uint64_t address)
{
    if (UNLIKELY(running->depth == running->room)) {
        running->room = running->room ? 2 * running->room : FIRST_FRAMES;
        running->frames =
            VG_(realloc)("vpmu.frames", running->frames, running->room * sizeof(struct frame));
    }
    running->frames[running->depth++] =
        (struct frame){slot, ++running->activations, {object, address}};
}

void audit_on_call(uint64_t sp, struct object *object, uint64_t address, uint64_t is_api)
{
    unwind(sp, -1);
    if (is_in_api())
        return;
    push(sp - sizeof sp, object, address);
    if (is_api)
        set_api_slot(sp - sizeof sp);
}

void audit_on_jump(uint64_t sp, struct object *object, uint64_t address)
{
    if (is_in_api())
        return;
    push(sp, object, address);
    set_api_slot(sp);
}

void audit_on_entry(uint64_t sp, struct object *library, const struct api_function *function,
                    uint64_t first, uint64_t second, uint64_t third)
{
    struct pending *pending =
        function->kind >= AUDIT_REGION_BEGIN ? &running->high_level : &running->low_level;

    if (!is_in_api())
        set_api_slot(sp);
    if (!function->name || running->low_level.call.function || pending->call.function)
        return;
    if (function->needs_own_cpu)
        pin_running();
    book_work();
    pending->call.function = function;
    pending->call.arguments[0] = first;
    pending->call.arguments[1] = second;
    pending->call.arguments[2] = third;
    pending->slot = sp;
    pending->library = library;
    for (uint32_t i = 0; i < TALLY_COUNT; i++)
        pending->before.work.of[i] = running->api.work.of[i];
    pending->before.syscalls = running->api.syscalls;
    audit_call_begin(&pending->call);
}

void audit_on_return(uint64_t sp, uint64_t result)
{
    unwind(sp, (int32_t)result);
}

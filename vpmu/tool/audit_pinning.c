/* The CPUs are handed out in turn, across all processes of the run. */
#include "audit_pinning.h"

#include "audit_thread.h"
#include "process.h"

#define MASK_WORDS (CPUS_MAX / 64)

static uint64_t allowed_cpus[MASK_WORDS], free_cpus[MASK_WORDS];
static uint32_t taken_cpus;
static bool program_pins;

void pinning_init(void)
{
    HOST_CALL(sched_getaffinity, 0, sizeof allowed_cpus, (uint64_t)allowed_cpus);
    VG_(memcpy)(free_cpus, allowed_cpus, sizeof free_cpus);
}

void pinning_leave_to_program(void)
{
    program_pins = true;
}

/* Linux refuses an empty mask. */
static void move_to(const uint64_t mask[MASK_WORDS])
{
    HOST_CALL(sched_setaffinity, 0, MASK_WORDS * sizeof *mask, (uint64_t)mask);
    process_enter();
    process_leave();
}

void pinning_take_cpu(void)
{
    if (audited->is_pinned || program_pins)
        return;

    uint64_t mask[MASK_WORDS] = {0};
    audited->is_pinned = true;
    machine_lock();
    for (uint32_t tries = 0; tries < CPUS_MAX; tries++) {
        const uint32_t cpu = machine.next_cpu++ % CPUS_MAX;

        mask[cpu / 64] = allowed_cpus[cpu / 64] & UINT64_C(1) << cpu % 64;
        free_cpus[cpu / 64] &= ~mask[cpu / 64];
        if (mask[cpu / 64])
            break;
    }
    machine_unlock();
    taken_cpus++;
    move_to(mask);
}

void pinning_avoid_taken_cpus(void)
{
    if (!audited || audited->is_pinned || audited->avoided_cpus == taken_cpus || program_pins)
        return;
    audited->avoided_cpus = taken_cpus;
    move_to(free_cpus);
}

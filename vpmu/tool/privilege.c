/* The CPU gives all these faults as a bare SIGSEGV, which looks like a bad pointer. */
#include "privilege.h"

#include "mapping.h"

static char reason[1024]; /* of the latest */
static bool is_fork;

static const char *file_at(uint64_t address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const char *file = segment ? VG_(am_get_filename)(segment) : NULL;

    return file ? file : "generated code";
}

#define NOTE_FAULT(instruction, address, format, ...)                                              \
    VG_(snprintf)                                                                                  \
    (reason, sizeof reason, "%s at %#lx in %s raised SIGSEGV: " format, instruction, address,      \
     file_at(address), ##__VA_ARGS__)

bool privilege_permits_rdpmc(uint32_t ecx, uint64_t address)
{
    if ((ecx & ~ECX_FIXED) >= (ecx & ECX_FIXED ? FIXED_COUNTERS : GENERAL_COUNTERS))
        NOTE_FAULT("rdpmc", address,
                   "ECX is %#x, but it must name a counter, not an event: 0 to 3, or 0x40000000 "
                   "to 0x40000002",
                   ecx);
    else if (machine_has_fault(FAULT_NO_RDPMC))
        NOTE_FAULT("rdpmc", address, "--fault no-rdpmc forbids it, as sysfs rdpmc = 0 does");
    else if (!mapping_permits_rdpmc())
        NOTE_FAULT("rdpmc", address,
                   "Linux permits it only to a process that has a perf event mapped. If the "
                   "program expects a programmed counter, set it up with "
                   "'pmc-compare exec --counter %s%x=EVENT'",
                   ecx & ECX_FIXED ? "0x" : "", ecx);
    else
        return true;
    return false;
}

void privilege_refuse_msr(uint64_t is_write, uint64_t address)
{
    NOTE_FAULT(is_write ? "wrmsr" : "rdmsr", address,
               "only the kernel may run it, and root's programs are no exception; %s",
               is_write ? "write to /dev/cpu/N/msr, or use 'pmc-compare exec --counter N=EVENT'"
                        : "read /dev/cpu/N/msr, or a counter by rdpmc");
}

void privilege_note_fork(void)
{
    *reason = '\0';
    is_fork = true;
}

/* A program that catches the signal may only be trying the instruction out. LIKWID does that in a
 * child, which then exits with 1. */
void privilege_note_exit(uint8_t status)
{
    if (status == 0 || is_fork)
        *reason = '\0';
}

void privilege_explain(void)
{
    if (*reason)
        COMPLAIN("%s", reason);
}

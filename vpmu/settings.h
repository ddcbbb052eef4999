/* What the launcher tells the tool. It stands at the start of the machine's shared memory. */
#ifndef VPMU_SETTINGS_H
#define VPMU_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "decoder/encoding.h"
#include "model.h"
#include "vpmu.h"

#define SETTINGS_MAGIC 0x31554d50562d4d50
#define SETTINGS_PATH_BYTES 4096
#define MACHINE_FD_OPTION "--machine-fd="
#define MACHINE_FILE_NAME "pmc-vpmu"

#define LINE_BYTES VPMU_LINE_BYTES
#define WAYS_MAX VPMU_WAYS_MAX
#define CPUS_MAX 4096

/* Family 6, model 71: the Broadwell on which LIKWID asks for no memory-controller devices. */
#define CPU_MODEL 71
#define CPU_STEPPING 1
#define CPU_BRAND "Virtual PMU (simulated Intel Broadwell)"

enum level {
    LEVEL_L1D,
    LEVEL_L2,
    LEVEL_LLC,
    LEVEL_COUNT
};

/* In the order of VPMU_FAULT_NAMES. */
enum fault {
    FAULT_PREEMPT = 1 << 0,
    FAULT_OVERFLOW = 1 << 1,
    FAULT_DESCHEDULE = 1 << 2,
    FAULT_WATCHDOG = 1 << 3,
    FAULT_NO_RDPMC = 1 << 4,
    FAULT_DENIED = 1 << 5,
    FAULT_NO_PMU = 1 << 6
};

struct geometry {
    uint32_t sets, ways;
};

/* The L1I has a multiple of this many sets. */
#define L1I_SETS_STEP 64

/* Under tree-PLRU, an L1D of these ways gets Ice Lake's policy. */
#define ICE_LAKE_WAYS 12

enum refusal_cause {
    REFUSED_NOTHING,
    REFUSED_UNKNOWN,
    REFUSED_BY_HOST,
    REFUSED_MOVED_AREA /* an xrstor, whose AVX-512 registers are no longer kept */
};

/* An instruction that raised SIGILL. */
struct refusal {
    enum refusal_cause cause;
    uint8_t bytes[INSTRUCTION_BYTES_MAX];
    char extension[32];             /* as gcc names it; may be empty */
    char file[SETTINGS_PATH_BYTES]; /* empty for generated code */
    uint64_t address;               /* as the file was linked */
};

struct settings {
    uint64_t magic, seed;
    struct geometry caches[LEVEL_COUNT];
    struct geometry l1i;
    bool plru, nominal_cycles, explains;
    uint32_t faults, cpus;
    int32_t paranoid;
    /* From --counter: a mask, and the event select of each counter in it. */
    uint32_t presets, preset_evtsel[COUNTERS];
    /* Absolute paths; all but the first may be empty. */
    char overlay[SETTINGS_PATH_BYTES], blame[SETTINGS_PATH_BYTES], summary[SETTINGS_PATH_BYTES],
        audit[SETTINGS_PATH_BYTES];
    /* The way back: a bit for each enum omission that a program has asked for. */
    uint32_t asked_for;
    bool read_zero_cycles;
    struct refusal refusal;
};

#endif

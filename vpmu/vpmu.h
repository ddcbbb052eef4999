/* What programs outside the virtual PMU may know of it. */
#ifndef VPMU_H
#define VPMU_H

/* CPUID leaf VPMU_CPUID_LEAF gives these twelve bytes in EBX, ECX and EDX. It serves to label
 * counts as simulated; nothing is measured differently for it. */
#define VPMU_CPUID_LEAF 0x40000000
#define VPMU_SIGNATURE "papi-rdpmc-v"

/* The core that it presents, by libpfm4's name. */
#define VPMU_CORE "bdw"

#define VPMU_LINE_BYTES 64
#define VPMU_WAYS_MAX 64
#define VPMU_CACHE_BYTES_MAX (1U << 30)

/* The fixed geometry. */
#define VPMU_L1D_BYTES (32 << 10)
#define VPMU_L1D_WAYS 8
#define VPMU_L1I_BYTES (32 << 10)
#define VPMU_L1I_WAYS 8
#define VPMU_L2_BYTES (256 << 10)
#define VPMU_L2_WAYS 8
#define VPMU_LLC_BYTES (6 << 20)
#define VPMU_LLC_WAYS 12

#define VPMU_FAULT_NAMES                                                                           \
    "preempt", "overflow", "deschedule", "watchdog", "no-rdpmc", "denied", "no-pmu"

/* Those that give a process's rank in its job. MPI's come first: under mpirun in a batch job, every
 * rank inherits one SLURM_PROCID. */
#define VPMU_RANK_VARIABLES                                                                        \
    "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID",         \
        "SLURM_PROCID"

/* In papi_avail, the tool gives this variable the name under which PAPI takes a table of presets.
 */
#define VPMU_PRESETS_VARIABLE "VPMU_CSV_EVENT_FILE"

/* prctl(VPMU_PRCTL_BLAME, 1) and (VPMU_PRCTL_BLAME, 0) enclose a window that --blame traces. */
#define VPMU_PRCTL_BLAME 0x56504d55

/* prctl(VPMU_PRCTL_SYSCALLS) gives the process's system calls so far. It leaves out these prctl
 * calls, and those that the vDSO serves on Linux. */
#define VPMU_PRCTL_SYSCALLS 0x56504d56

/* prctl(VPMU_PRCTL_TALLY, N) gives the process's total of that enum tally. */
#define VPMU_PRCTL_TALLY 0x56504d57

#endif

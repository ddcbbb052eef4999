/* The core designs that we know, and the event behind each portable alias on them. */
#ifndef RDPMC_CORE_H
#define RDPMC_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum rdpmc_vendor {
    RDPMC_VENDOR_OTHER,
    RDPMC_VENDOR_INTEL,
    RDPMC_VENDOR_AMD
};

enum rdpmc_alias {
    RDPMC_INSTRUCTIONS,
    RDPMC_CYCLES,
    RDPMC_BRANCHES,
    RDPMC_LOADS,
    RDPMC_STORES,
    RDPMC_L1D_LOAD_HIT,
    RDPMC_L1D_LOAD_MISS,
    RDPMC_L1D_REPLACEMENT,
    RDPMC_L2_LOAD_MISS,
    RDPMC_LLC_REFERENCE,
    RDPMC_LLC_MISS,
    RDPMC_ALIAS_COUNT
};

struct rdpmc_alias_text {
    const char *name;
    const char *meaning;
};

extern const struct rdpmc_alias_text rdpmc_aliases[RDPMC_ALIAS_COUNT];

struct rdpmc_encoding {
    uint64_t config;      /* 0: the core has nothing close */
    const char *stand_in; /* what is counted instead, if the event is only close */
};

struct rdpmc_core {
    const char *name;
    const char *pfm_name; /* libpfm4's name for its PMU; NULL if it has none */
    enum rdpmc_vendor vendor;
    bool efficiency;                      /* an Atom or E-core */
    const struct rdpmc_encoding *aliases; /* RDPMC_ALIAS_COUNT of them */
};

/* Never NULL: an unknown model gets its vendor's architectural events. */
const struct rdpmc_core *rdpmc_core_of_model(enum rdpmc_vendor vendor, uint32_t family,
                                             uint32_t model, bool efficiency_core);

/* What the alias counts, and on this core what stands in for it, if anything. */
void rdpmc_core_describe(const struct rdpmc_core *core, enum rdpmc_alias alias, char *text,
                         size_t size);

/* Whether a unit mask has a second byte, as it has since Intel's Lion Cove and Skymont. */
bool rdpmc_core_has_wide_umask(const struct rdpmc_core *core);

/* Whether the event's counts leak between SMT siblings: errata BJ122, BV98 and HSD29. */
bool rdpmc_core_leaks_between_siblings(const struct rdpmc_core *core, uint64_t config);

/* By our name or libpfm4's; NULL if unknown. */
const struct rdpmc_core *rdpmc_core_named(const char *name);

/* For listing; NULL past the last. */
const struct rdpmc_core *rdpmc_core_at(size_t position);

#endif

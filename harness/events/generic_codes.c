/* From arch/x86/events/intel/core.c and amd/core.c of Linux 6.1 and 7.2. Left out is what differs
 * between the two, or between the models of a core: stalled-cycles-frontend from Zen 2 on,
 * Goldmont's dTLB misses, and the LLC- and node- events, which on Intel need an offcore mask. */
#include "generic_codes.h"

#include "papi_component/events/event.h"
#include "text/text.h"

#define NEHALEM " nehalem westmere "
#define SANDY " sandybridge ivybridge "
#define HASWELL " haswell broadwell "
#define SKYLAKE " skylake skylake-x "
#define ICE_LAKE " icelake icelake-x "
#define COVES                                                                                      \
    " sapphirerapids graniterapids goldencove redwoodcove lioncove coyotecove panthercove "
#define SILVERMONT " silvermont "
#define GOLDMONT " goldmont "
#define MONTS " gracemont crestmont skymont arcticwolf "
#define TREMONT " tremont "
#define ZEN " zen1 zen2 zen3 zen4 zen5 zen6 "
#define ATOMS GOLDMONT TREMONT MONTS
#define SINCE_HASWELL HASWELL SKYLAKE ICE_LAKE COVES
#define INTEL " Intel "
#define AMD " AMD "

static const struct {
    const char *name;
    uint64_t code;
    const char *cores; /* or a vendor, for all of its cores */
} codes[] = {
    {"instructions", 0x00c0, INTEL AMD},
    {"cycles", 0x003c, INTEL},
    {"cycles", 0x0076, AMD},
    {"ref-cycles", EVTSEL_INTEL_REFERENCE_CYCLES, INTEL},
    {"ref-cycles", 0x100000120, " zen4 zen5 zen6 "},
    {"bus-cycles", 0x013c, INTEL},
    {"branches", 0x00c4, INTEL},
    {"branches", 0x00c2, AMD},
    {"branch-misses", 0x00c5, INTEL},
    {"branch-misses", 0x00c3, AMD},
    {"cache-references", 0x4f2e, INTEL},
    {"cache-references", 0xff60, ZEN},
    {"cache-misses", 0x412e, INTEL},
    {"cache-misses", 0x0964, ZEN},
    {"stalled-cycles-frontend", 0x180010e, NEHALEM SANDY},
    {"stalled-cycles-frontend", 0x0287, " zen1 "},
    {"stalled-cycles-backend", 0x1803fb1, NEHALEM},
    {"stalled-cycles-backend", 0x18001b1, " sandybridge "},
    {"stalled-cycles-backend", 0x0187, " zen1 "},
    {"L1-dcache-loads", 0x010b, NEHALEM},
    {"L1-dcache-loads", 0xf1d0, SANDY},
    {"L1-dcache-loads", 0x81d0, SINCE_HASWELL ATOMS},
    {"L1-dcache-loads", 0x0040, ZEN},
    {"L1-dcache-load-misses", 0x0151, NEHALEM SANDY HASWELL SKYLAKE ICE_LAKE},
    {"L1-dcache-load-misses", 0xe124, COVES},
    {"L1-dcache-load-misses", 0x0104, SILVERMONT},
    {"L1-dcache-load-misses", 0xc860, ZEN},
    {"L1-dcache-stores", 0x020b, NEHALEM},
    {"L1-dcache-stores", 0xf2d0, SANDY},
    {"L1-dcache-stores", 0x82d0, SINCE_HASWELL ATOMS},
    {"L1-dcache-store-misses", 0x0251, NEHALEM},
    {"L1-dcache-store-misses", 0x0851, SANDY},
    {"L1-dcache-prefetches", 0x014e, NEHALEM},
    {"L1-dcache-prefetches", 0xff5a, ZEN},
    {"L1-dcache-prefetch-misses", 0x024e, NEHALEM SANDY},
    {"L1-icache-loads", 0x0380, NEHALEM SILVERMONT ATOMS},
    {"L1-icache-loads", 0x0080, ZEN},
    {"L1-icache-load-misses", 0x0280, NEHALEM SANDY HASWELL SILVERMONT ATOMS},
    {"L1-icache-load-misses", 0x0283, SKYLAKE ICE_LAKE},
    {"L1-icache-load-misses", 0xe424, COVES},
    {"L1-icache-load-misses", 0x0081, ZEN},
    {"dTLB-loads", 0x0f40, " nehalem "},
    {"dTLB-loads", 0x010b, " westmere "},
    {"dTLB-loads", 0x81d0, SANDY SINCE_HASWELL ATOMS},
    {"dTLB-loads", 0xff45, ZEN},
    {"dTLB-load-misses", 0x0108, NEHALEM " sandybridge " HASWELL},
    {"dTLB-load-misses", 0x8108, " ivybridge "},
    {"dTLB-load-misses", 0x0e08, SKYLAKE ICE_LAKE TREMONT MONTS},
    {"dTLB-load-misses", 0x0e12, COVES},
    {"dTLB-load-misses", 0x0804, SILVERMONT},
    {"dTLB-load-misses", 0xf045, ZEN},
    {"dTLB-stores", 0x0f41, " nehalem "},
    {"dTLB-stores", 0x020b, " westmere "},
    {"dTLB-stores", 0x82d0, SANDY SINCE_HASWELL ATOMS},
    {"dTLB-store-misses", 0x010c, NEHALEM},
    {"dTLB-store-misses", 0x0149, SANDY HASWELL},
    {"dTLB-store-misses", 0x0e49, SKYLAKE ICE_LAKE TREMONT MONTS},
    {"dTLB-store-misses", 0x0e13, COVES},
    {"iTLB-loads", 0x01c0, NEHALEM},
    {"iTLB-loads", 0x1085, SANDY},
    {"iTLB-loads", 0x6085, HASWELL},
    {"iTLB-loads", 0x2085, SKYLAKE},
    {"iTLB-loads", 0x00c0, SILVERMONT GOLDMONT},
    {"iTLB-loads", 0x0084, ZEN},
    {"iTLB-load-misses", 0x20c8, " nehalem "},
    {"iTLB-load-misses", 0x0185, " westmere " SANDY HASWELL},
    {"iTLB-load-misses", 0x0e85, SKYLAKE ICE_LAKE},
    {"iTLB-load-misses", 0x0e11, COVES},
    {"iTLB-load-misses", 0x40205, SILVERMONT},
    {"iTLB-load-misses", 0x0481, ATOMS},
    {"iTLB-load-misses", 0xff85, ZEN},
    {"branch-loads", 0x00c4, NEHALEM SANDY HASWELL SKYLAKE ICE_LAKE SILVERMONT ATOMS},
    {"branch-loads", 0x04c4, COVES},
    {"branch-loads", 0x00c2, ZEN},
    {"branch-load-misses", 0x03e8, NEHALEM},
    {"branch-load-misses", 0x00c5, SANDY HASWELL SKYLAKE ICE_LAKE SILVERMONT ATOMS},
    {"branch-load-misses", 0x04c5, COVES},
    {"branch-load-misses", 0x00c3, ZEN},
};

uint64_t generic_code(const char *name, const struct rdpmc_core *core)
{
    static const char *const vendors[] = {
        [RDPMC_VENDOR_OTHER] = "?", [RDPMC_VENDOR_INTEL] = INTEL, [RDPMC_VENDOR_AMD] = AMD};
    const char *word = text_printf(" %s ", core->name);

    for (size_t i = 0; name && i < G_N_ELEMENTS(codes); i++) {
        if (text_equal(name, codes[i].name) &&
            (strstr(codes[i].cores, word) || strstr(codes[i].cores, vendors[core->vendor])))
            return codes[i].code;
    }
    return 0;
}

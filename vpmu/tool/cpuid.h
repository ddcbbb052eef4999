/* The CPU that the guest sees. */
#ifndef VPMU_CPUID_H
#define VPMU_CPUID_H

#include "core.h"

#include "libvex_guest_amd64.h"

/* Corrects the answer that Valgrind has put into the registers. Its feature bits stay: they say
 * which instructions it can run. */
void cpuid_amend(VexGuestAMD64State *guest, uint64_t leaf, uint64_t subleaf);

#endif

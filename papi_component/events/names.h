/* PAPI's native event codes: one for each name that the process has used. Thread-safe. */
#ifndef RDPMC_NAMES_H
#define RDPMC_NAMES_H

#include <stdint.h>

/* The name's code, new if need be; or -ENOMEM. */
int32_t rdpmc_names_intern(const char *name);

/* Valid until rdpmc_names_clear; NULL for an unknown code. */
const char *rdpmc_names_get(uint32_t code);

void rdpmc_names_clear(void);

#endif

/* The component's native events, as PAPI looks them up and lists them. */
#ifndef RDPMC_NATIVE_H
#define RDPMC_NATIVE_H

#include "../events/core.h"

/* Makes the core's aliases the events that PAPI lists, and returns their number. */
int rdpmc_native_list(const struct rdpmc_core *core);

/* For PAPI's vector; they return its codes. */
int rdpmc_native_enumerate(unsigned int *code, int modifier);
int rdpmc_native_name_to_code(const char *name, unsigned int *code);
int rdpmc_native_code_to_name(unsigned int code, char *text, int size);
int rdpmc_native_code_to_description(unsigned int code, char *text, int size);

#endif

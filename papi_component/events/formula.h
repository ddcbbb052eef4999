/* The formula of one of PAPI's derived events, as a weight for each operand. */
#ifndef RDPMC_FORMULA_H
#define RDPMC_FORMULA_H

#include <stdbool.h>
#include <stdint.h>

#define RDPMC_OPERANDS_MAX 12

/* Takes the `derived` and `postfix` of PAPI_event_info_t. False if that is no weighted sum. */
bool rdpmc_formula_weights(const char *derivation, const char *postfix,
                           int32_t weights[RDPMC_OPERANDS_MAX]);

#endif

/* What the virtual PMU makes of an event. */
#ifndef SIMULATED_H
#define SIMULATED_H

#include "model.h"
#include "term.h"

#define NO_CYCLES "the virtual PMU does not simulate cycles"

/* NULL if the virtual PMU lacks it, or has only nominal cycles for it. */
const struct model *model_of_term(const struct term *term);

/* Why a hardware event, or a fixed counter, is not simulated; NULL if it is, or is neither. */
const char *omission_of_term(const struct term *term);

#endif

/* Says which instruction raised SIGILL, where it is, and what to do. */
#ifndef VPMU_LAUNCHER_REFUSAL_H
#define VPMU_LAUNCHER_REFUSAL_H

#include "../settings.h"

void refusal_explain(const struct refusal *refusal);

#endif

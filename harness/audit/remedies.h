/* What would cure the error of a row. */
#ifndef REMEDIES_H
#define REMEDIES_H

#include "result/audit_rows.h"

/* With the cause in words. It has no regions. */
struct advice_row remedy_for(const struct audit_row *row, enum audit_cause cause);

#endif

/* Which of an audit's errors matter, and what to do about them. */
#ifndef VERDICT_H
#define VERDICT_H

#include "result/result.h"

/* Sets each row's advice, and the finding. */
void verdict_give(struct result *result);

#endif

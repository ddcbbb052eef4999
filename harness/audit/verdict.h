/* Which of an audit's errors matter most, and what would cure each. */
#ifndef VERDICT_H
#define VERDICT_H

#include "result/result.h"

/* Sets each row's advice, the list of advice, and the finding. `wrappers` are patterns to suggest
 * for --layer. */
void verdict_give(struct result *result, text_list wrappers);

#endif

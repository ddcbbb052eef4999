/* The label that follows the event on a line of an event file. */
#ifndef LABEL_H
#define LABEL_H

#include "expression.h"

#define EVENT_LABEL_MAX 200

/* -EINVAL if it is not fit to be shown. */
int label_check_text(const char *label, struct rdpmc_error *error);

/* -EINVAL if the label on the line may have been meant as more of its event, or as another. The
 * words have single blanks between them. */
int label_check_meaning(const char *line, const struct expression *event,
                        const struct vocabulary *vocabulary, struct rdpmc_error *error);

#endif

/* Lists what rows say about themselves, each distinct remark once. */
#ifndef REPORT_REMARKS_H
#define REPORT_REMARKS_H

#include <jansson.h>

#include "page.h"

/* An item for each distinct text under `remark_key`: `lead`, the `name_key` of the rows that have
 * it, and the text. */
void remarks_draw(struct page *page, const json_t *rows, const char *lead, const char *name_key,
                  const char *remark_key);

#endif

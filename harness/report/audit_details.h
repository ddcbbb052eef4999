/* The tables of an audit besides those of its regions. Each draws nothing without rows. */
#ifndef AUDIT_DETAILS_H
#define AUDIT_DETAILS_H

#include "page.h"
#include "result/result.h"

void audit_draw_gate(struct page *page, const struct result *result);
void audit_draw_threads(struct page *page, const struct result *result);
void audit_draw_misses(struct page *page, const struct result *result);

#endif

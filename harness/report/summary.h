/* The answer that a run leads with: a finding, two charts, and a table with a row a method. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "digest.h"
#include "grid.h"

void summary_draw(struct page *page, struct grid *grid);

/* The grid's arena must be the digest's. */
void summary_digest(struct digest *digest, const struct grid *grid);

#endif

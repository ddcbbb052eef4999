/* The windows of the inline reader, which the methods rdpmc and papi-inline share. */
#ifndef INLINE_WINDOW_H
#define INLINE_WINDOW_H

#include "method.h"

/* For the method to bind; the windows use `fence`. */
papi_rdpmc_reader_t *inline_reader(papi_rdpmc_fence_t fence);

enum verdict inline_measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error);
void inline_call(void);

#endif

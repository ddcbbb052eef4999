/* Which libpapi a program gets, by LD_LIBRARY_PATH and LD_PRELOAD. All texts are interned. */
#ifndef LIBRARY_PATH_H
#define LIBRARY_PATH_H

#define DROP_IN_VARIABLE "PAPI_RDPMC_DROP_IN"

/* Clusters find libraries by LD_LIBRARY_PATH, so it stays. But after `compare env` it holds our
 * libpapi, which would then stand in for the stock one. These are its other folders, as absolute
 * paths. */
const char *library_path_without_ours(void);

/* LD_PRELOAD without the library of drop-in mode. */
const char *preloads_without_ours(void);

/* What drop-in mode adds to LD_PRELOAD, and to LD_LIBRARY_PATH unless that is empty. It comes last
 * among the preloads, so that a profiler's wrappers of PAPI's calls still see them. */
struct drop_in_library {
    const char *preload, *folder;
};

struct drop_in_library drop_in_library(void);

#endif

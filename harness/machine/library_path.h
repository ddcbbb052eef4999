/* Clusters find libraries by LD_LIBRARY_PATH, so it stays. But after `compare env` it holds our
 * libpapi, which would then stand in for the stock one. */
#ifndef LIBRARY_PATH_H
#define LIBRARY_PATH_H

/* Its other folders, as absolute paths; interned. */
const char *library_path_without_ours(void);

#endif

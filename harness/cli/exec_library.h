/* Which libpapi a program gets under exec. Each function sets this process's environment. */
#ifndef EXEC_LIBRARY_H
#define EXEC_LIBRARY_H

#include "rdpmc_error.h"

/* Ours, wherever the program would search the library path for one with our soname. */
void exec_library_offer_ours(void);

/* The same in drop-in mode. It overrides a run path, and fails where it cannot take effect. */
int exec_library_drop_in(const char *program, struct rdpmc_error *error);

/* The program's own, even after `env`. */
void exec_library_keep_stock(void);

#endif

/* Which libpapi a program gets under exec. Each function sets this process's environment. */
#ifndef EXEC_LIBRARY_H
#define EXEC_LIBRARY_H

/* Ours, wherever the program would search the library path for one with our soname. */
void exec_library_offer_ours(void);

/* The program's own, with the front preloaded. If the program cannot load that, this says so. */
void exec_library_drop_in(const char *program);

/* The program's own alone, even after `env`. */
void exec_library_keep_stock(void);

#endif

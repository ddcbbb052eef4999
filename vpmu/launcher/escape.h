/* Keeps a name in a message from steering a terminal. */
#ifndef VPMU_ESCAPE_H
#define VPMU_ESCAPE_H

/* The next call overwrites the result. */
const char *escaped(const char *name);

#endif

/* Gives LIKWID's access daemon the time that it needs to start under Valgrind. */
#ifndef VPMU_DAEMON_H
#define VPMU_DAEMON_H

#include "core.h"

/* Before connect(2), with its address. It returns at once unless that is the missing socket of a
 * daemon that is alive. */
void daemon_await(uint64_t address, uint32_t bytes);

#endif

/* Runs the program under Valgrind, and stands in for it towards whoever started us. */
#ifndef VPMU_GUEST_H
#define VPMU_GUEST_H

#include "../settings.h"

/* Exits as a shell would, with 127 or 126, unless the program can be executed. */
void guest_require_program(const char *name);

/* From here on, signals wait to be forwarded, so that none can prevent the cleaning up. */
void guest_hold_signals(void);

/* Gives the program's wait status. */
int guest_run(const struct settings *settings, char *const command[]);

/* Ends this process in the way that the status describes. */
_Noreturn void guest_exit_like(int status);

#endif

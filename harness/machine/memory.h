/* Running out of memory ends the program with a message, so no caller checks for it. */
#ifndef MEMORY_H
#define MEMORY_H

/* Makes it so for GLib, which would abort. */
void memory_watch(void);

/* For a library that returns NULL instead. */
_Noreturn void memory_exhausted(void);

#endif

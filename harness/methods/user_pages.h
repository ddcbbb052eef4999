/* Watches the perf_event descriptors that a library opened in this process. Stock PAPI scales a
 * multiplexed count in silence, and such an estimate must not become a result. */
#ifndef USER_PAGES_H
#define USER_PAGES_H

#include "method.h"

/* Returns how many events it found. */
uint32_t user_pages_attach(void);
void user_pages_detach(void);

/* Grows whenever Linux updates an event's page. */
uint32_t user_pages_changes(void);

/* VERDICT_LOST in place of a good verdict, if an event has ever been without a counter. */
enum verdict user_pages_judge(enum verdict verdict);

#endif

/* Watches the perf_event descriptors that a library opened in this process. Stock PAPI scales a
 * multiplexed count in silence, and such an estimate must not become a result. */
#ifndef WITNESS_H
#define WITNESS_H

#include "method.h"

/* Returns how many events it found. */
uint32_t witness_attach(void);
void witness_detach(void);

/* Grows whenever Linux updates an event's page. */
uint32_t witness_changes(void);

/* VERDICT_LOST in place of a good verdict, if an event has ever been without a counter. */
enum verdict witness_judge(enum verdict verdict);

#endif

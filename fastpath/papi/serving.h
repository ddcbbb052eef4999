/* The calls that count, in every case that counting.c does not answer from the hot set alone. They
 * return PAPI's codes. */
#ifndef SERVING_H
#define SERVING_H

#include "hot_set.h"

/* For a set that has just been changed. It does the work of a first start now, which would
 * otherwise evict the program's data just before its window, and leaves the set as after a stop. */
void serving_prepare(int set);

/* Has the front start the set, or else PAPI. */
int serving_start(int set);

/* These take a running set. */
int serving_read(struct hot_set *hot, long long *counts);
int serving_reset(struct hot_set *hot);

/* Chooses the mode of a running set again, after its fence has changed. */
void serving_choose_mode(struct hot_set *hot);

/* From now on PAPI gets every set that is started: its timer starts sets of its own, which cannot
 * be told from the program's. */
void serving_yield_to_timer(void);

/* The next set that this thread starts needs no line, if it is left to PAPI. */
void serving_excuse_next_start(void);

#endif

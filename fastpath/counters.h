/* The end of the event sets behind PAPI 5's counter calls. */
#ifndef COUNTERS_H
#define COUNTERS_H

/* For when PAPI is about to free every set, or the calling thread's. */
void counters_forget_all(void);
void counters_forget_own(void);

/* Stops and frees the calling thread's set. */
void counters_release_own(void);

#endif

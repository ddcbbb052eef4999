/* Gives a user's kernel the same places in the caches, whatever the lengths of the paths and the
 * variables that its worker was started with. */
#ifndef FIXED_LAYOUT_H
#define FIXED_LAYOUT_H

/* Addresses are fixed modulo this, which is one way of the LLC that count simulates. */
#define FIXED_LAYOUT_BYTES (512 << 10)

/* Before the library is loaded. Returns the path to load it by. */
const char *fixed_layout_for_loading(const char *library);

/* Afterwards, since the loader has put the paths of what the library needs on the heap. */
void fixed_layout_for_running(void);

#endif

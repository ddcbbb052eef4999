/* Keeps the dynamic linker out of a program's first window. */
#ifndef BINDING_H
#define BINDING_H

/* Binds the main program's calls of PAPI, which it would otherwise bind lazily, each at its first
 * use. LD_BIND_NOW would do so too, but stops a program that has an undefined symbol anywhere. */
void binding_resolve_now(void);

#endif

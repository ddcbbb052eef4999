/* The loaded objects, and the slots through which they call other objects' functions. */
#ifndef BINDING_H
#define BINDING_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* NULL if no object has the address. */
const struct link_map *binding_object_at(uintptr_t address);

/* The main program. Its `l_next` leads to the others. */
const struct link_map *binding_program(void);

/* For a message: its path, or the program's name. */
const char *binding_name(const struct link_map *object);

/* Empty if it has none. */
const char *binding_soname(const struct link_map *object);

/* Gives the new target of a slot for the function `name`; 0 leaves the `present` one. */
typedef uintptr_t binding_choice(const struct link_map *object, const char *name,
                                 uintptr_t present);

/* Fills the object's slots, as the dynamic linker would. */
void binding_fill(const struct link_map *object, binding_choice *choose);

bool binding_has_slot(const struct link_map *object, const char *name);

/* Whether the text is among the object's constants. */
bool binding_has_text(const struct link_map *object, const char *text);

#endif

/* Stands before Valgrind's decoder. Unlike instrument.c, it may emit nested expressions. */
#ifndef VPMU_FRONT_END_H
#define VPMU_FRONT_END_H

#include "emit.h"

struct instruction {
    IRSB *block;
    uint64_t address;
    struct encoding encoding;
};

/* Appends Valgrind's code for other bytes, which must not branch. Gives their length, or 0 if
 * Valgrind refuses them. */
uint32_t front_end_emit_as(const struct instruction *instruction, const uint8_t *code);

#endif

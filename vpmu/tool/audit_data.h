/* Which datum each address belongs to: a symbol, the stack, or what one chain of calls allocated.
 * A datum is known here by its index. */
#ifndef VPMU_AUDIT_DATA_H
#define VPMU_AUDIT_DATA_H

#include "object.h"

/* The first data, of which there is one each, have their kind as their index. */
void data_init(void);

/* That code of a file has been mapped, and with it the rest of the file. */
void data_note_file(uint64_t code);

/* `calls` has the innermost first. */
uint32_t data_allocated_by(const struct place *calls, uint32_t count);

/* Until those bytes are given to another. */
void data_assign(uint64_t start, uint64_t bytes, uint32_t datum);

uint32_t data_at(uint64_t address);

/* The number by which the reader knows the datum, who is told of it if need be. */
uint64_t data_announce(uint32_t index);

#endif

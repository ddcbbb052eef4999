/* What a program's files say of PAPI and LIKWID: where their functions are, and the slots through
 * which others call them. */
#ifndef VPMU_OBJECT_H
#define VPMU_OBJECT_H

#include "audit_call.h"

struct object;

struct place {
    struct object *object; /* NULL outside any file */
    uint64_t address;      /* as the file was linked */
};

/* Of code. A file is read when it is first met. */
struct place object_place(uint64_t address);

/* NULL unless one of the API's functions starts there. */
const struct api_function *object_function_at(struct place place);

/* Whether that entry of the global offset table leads to the API. */
bool object_has_api_slot(struct place place);

enum audit_linkage object_linkage(const struct object *library);

/* The number by which the reader knows the file; 0 for NULL. */
uint64_t object_announce(struct object *object);

#endif

/* What a program's files say: where the functions are that an audit follows, the slots through
 * which others call them, and the names of their data. */
#ifndef VPMU_OBJECT_H
#define VPMU_OBJECT_H

#include "audit_names.h"

struct object;

struct place {
    struct object *object; /* NULL outside any file */
    uint64_t address;      /* as the file was linked */
};

/* As the file was linked. */
struct extent {
    uint64_t start, bytes;
};

/* Of data, or of a function. */
struct sized_symbol {
    struct extent extent;
    const char *name;
    uint32_t datum; /* for audit_data.c; 0 at first */
};

/* Before all else: the entry point, which tells the program from its libraries. */
void object_note_entry(uint64_t address);

/* Of code. A file is read when it is first met. */
struct place object_place(uint64_t address);

/* NULL unless a function with a role starts there. */
const struct api_function *object_function_at(struct place place);

/* Whether that entry of the global offset table leads to the API or to a layer. */
bool object_has_api_slot(struct place place);

/* NULL if no symbol covers it. */
struct sized_symbol *object_symbol_at(struct place place);

/* All that is loaded of it. */
struct extent object_extent(const struct object *object);

enum audit_linkage object_linkage(const struct object *library);

bool object_is_runtime(const struct object *object);

/* The same in every process; 0 for NULL. */
uint64_t object_number(const struct object *object);

/* As the reader knows it, who is told of the file if need be. */
struct audit_site object_announce(struct place place);

#endif

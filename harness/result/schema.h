/* A table of a struct's fields. One such table drives its JSON in both directions, its CSV, and the
 * freeing of its lists. A member's C type decides the field's, so the two cannot disagree. */
#ifndef SCHEMA_H
#define SCHEMA_H

#include "text/text.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* What is not known or was not measured is "blank", and is null in JSON. */
enum field_type {
    FIELD_TEXT,   /* const char *, interned or constant; blank is NULL */
    FIELD_NUMBER, /* double; blank is NAN */
    FIELD_FLAG,   /* bool */
    FIELD_CHOICE, /* an enum, saved by name; it is blank if its name is NULL */
    FIELD_VALUE,  /* struct value, for a flag that may be blank */
    FIELD_RECORD  /* a struct; it is blank if all its fields are */
};

struct field {
    const char *key; /* NULL ends a table */
    size_t offset;
    enum field_type type;     /* of the items, if it is a list */
    const char *const *names; /* of a choice. The first may be NULL, and the next NULL ends them */
    const struct schema *schema; /* of a record */
    const char *title;           /* of its column, if a listing shows it */
    bool is_command, bounded;    /* see struct listing_column */
    bool is_list;
    bool optional; /* left out while it is blank or an empty list */
    bool required; /* a saved row without it is refused */
    bool checked;  /* so is one with a value that this version does not know */
};

struct schema {
    size_t size;
    const struct field *fields;
    enum {
        SHAPE_OBJECT,
        SHAPE_ARRAY, /* [first, second] */
        SHAPE_ENTRY  /* of two fields, a key and a value; a list of these is one object */
    } shape;
};

/* clang-format off */
#define FIELD_TYPE_OF(member)                                                                      \
    _Generic((member), const char *: FIELD_TEXT, double: FIELD_NUMBER, bool: FIELD_FLAG,           \
             unsigned int: FIELD_CHOICE, struct value: FIELD_VALUE, default: FIELD_RECORD)

/* Each takes the struct's tag; what follows the member sets more of the struct field. */
#define FIELD_AS(name, tag, member, ...)                                                           \
    {.key = (name), .offset = offsetof(struct tag, member),                                        \
     .type = FIELD_TYPE_OF(((struct tag *)0)->member), __VA_ARGS__}
#define FIELD(tag, member, ...) FIELD_AS(#member, tag, member, __VA_ARGS__)
#define LIST_FIELD_AS(name, tag, member, ...)                                                      \
    {.key = (name), .offset = offsetof(struct tag, member), .is_list = true,                       \
     .type = FIELD_TYPE_OF(*((struct tag *)0)->member.item), __VA_ARGS__}
#define LIST_FIELD(tag, member, ...) LIST_FIELD_AS(#member, tag, member, __VA_ARGS__)

#define FIELDS(...) (const struct field[]){__VA_ARGS__, {0}}
#define SCHEMA(tag, ...) {sizeof(struct tag), FIELDS(__VA_ARGS__), SHAPE_OBJECT}
/* clang-format on */

struct interval {
    double low, high;
};

extern const struct schema interval_schema;

/* A field that is no list or record, apart from its struct. */
struct value {
    enum {
        VALUE_ABSENT,
        VALUE_NULL,
        VALUE_TEXT,
        VALUE_NUMBER,
        VALUE_FLAG
    } type;
    const char *text;
    double number; /* of a flag, 0 or 1 */
    double margin; /* how far its 95% interval reaches; 0 without one */
    bool lower_bound;
};

/* These are VALUE_NULL for NULL and NAN. */
struct value value_of_text(const char *text);
struct value value_of_number(double number);
struct value value_of_flag(bool flag);

static inline bool number_is_whole(double number)
{
    return fabs(number) < 0x1p62 && number == (double)(int64_t)number;
}

/* How far the farther end lies from `estimate`; 0 if either is blank. */
double interval_margin(struct interval interval, double estimate);

/* The rest sees a struct as its bytes. `item` is the field's member, or an item of its list. */

bool field_is_scalar(const struct field *field);
size_t field_item_size(const struct field *field);
struct value field_value(const struct field *field, const void *item);
bool field_is_blank(const struct field *field, const void *item);

/* Makes every field blank, and every other member 0. */
void schema_clear(const struct schema *schema, void *record);

/* Frees the lists in the record, however deep. */
void schema_free(const struct schema *schema, void *record);

/* Structs of a type that only their schema knows. */
struct records {
    const struct schema *schema;
    GArray *array;
};

void records_free(struct records records);

#endif

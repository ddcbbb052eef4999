/* Which of a file's functions belong to PAPI, to LIKWID or to a profiler's layer above them, and
 * which allocate memory; and what their arguments mean. */
#ifndef VPMU_AUDIT_NAMES_H
#define VPMU_AUDIT_NAMES_H

#include "../audit_record.h"

enum role {
    ROLE_NONE,
    ROLE_LIBRARY,
    ROLE_LAYER,
    ROLE_ALLOCATOR
};

enum signature {
    TAKES_UNKNOWN, /* only the calls that it makes are recorded */
    TAKES_OWN_SETS,
    TAKES_SET, /* as its first argument, as do those up to TAKES_SET_POINTER */
    TAKES_VALUES,
    TAKES_CODE,
    TAKES_CODES,
    TAKES_EVENT_NAME,
    TAKES_SET_POINTER,
    TAKES_OPTION,
    TAKES_NAME_THEN_CODE,
    TAKES_CODE_THEN_NAME,
    TAKES_REGION,
    TAKES_FORTRAN_REGION,
    TAKES_MARKER,
    TAKES_FORTRAN_MARKER,

    /* Allocators. */
    TAKES_BYTES,
    TAKES_TWO_FACTORS,
    TAKES_BYTES_SECOND,
    TAKES_POINTER_AND_BYTES_THIRD
};

struct api_function {
    const char *name;
    enum audit_kind kind;
    enum signature signature;
    enum role role;
};

/* What decides the meaning of a file's names. */
struct file_traits {
    const char *path;
    bool is_program, is_runtime;
    /* From names_survey: */
    bool has_api, has_front;
    uint32_t known_layers; /* a mask */
    bool links_api;        /* it calls PAPI through the dynamic linker */
};

/* First for each function that the file defines. */
void names_survey(struct file_traits *file, const char *name);

/* Then for each again. The result keeps `name`. */
struct api_function names_classify(const struct file_traits *file, const char *name,
                                   bool is_global);

/* And for each name that it leaves to the dynamic linker. */
void names_survey_slot(struct file_traits *file, const char *name);

/* Of a file that has the API. */
enum audit_linkage names_linkage(const struct file_traits *file);

/* Whether it is libc or OpenMP's runtime, which start the program's threads and sections. */
bool names_is_runtime(const char *path);

/* As a C++ programmer writes it. The text lasts until the next call. */
const char *names_demangle(const char *name);

#endif

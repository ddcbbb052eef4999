/* Several programs with PAPI in one file, chosen by name. */
#ifndef NAMED_PROGRAMS_H
#define NAMED_PROGRAMS_H

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MUST(call) ((call) == PAPI_OK ? (void)0 : fail(#call))

/* clang-format off */
#define PROGRAM(name) {#name, name}
/* clang-format on */

struct named_program {
    const char *name; /* NULL ends a table */
    void (*run)(void);
};

static inline _Noreturn void fail(const char *call)
{
    fprintf(stderr, "%s failed\n", call);
    exit(9);
}

static inline int run_named(const struct named_program *program, const char *name)
{
    while (program->name && strcmp(program->name, name) != 0)
        program++;
    if (!program->name)
        fail("finding the program");
    program->run();
    return 0;
}

#endif

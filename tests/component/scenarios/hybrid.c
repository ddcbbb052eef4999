/* A machine with two kinds of core, made up by answering the component's questions to sysfs. */
#include "scenario.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static struct {
    const char *path_end;
    char text[16];
} files[] = {{"/cpu_core/cpus", ""},
             {"/cpu_atom/cpus", ""},
             {"/cpu_core/type", "4"},
             {"/cpu_atom/type", "9999"}};

static bool is_hybrid;

/* Stands in for libc's. */
FILE *fopen(const char *filename, const char *modes)
{
    static FILE *(*real)(const char *, const char *);

    for (size_t i = 0; is_hybrid && i < sizeof files / sizeof files[0]; i++) {
        if (strstr(filename, files[i].path_end))
            return fmemopen(files[i].text, strlen(files[i].text), "r");
    }
    if (!real)
        real = (FILE * (*)(const char *, const char *)) dlsym(RTLD_NEXT, "fopen");
    return real(filename, modes);
}

static void two_kinds_of_core(void)
{
    const int p_core = two_cpus(), e_core = p_core + 1;
    papi_rdpmc_reader_t reader;
    int set = PAPI_NULL;

    snprintf(files[0].text, sizeof files[0].text, "%d", p_core);
    snprintf(files[1].text, sizeof files[1].text, "%d", e_core);
    is_hybrid = true;

    OK(PAPI_create_eventset(&set));
    pin_to(p_core, e_core);
    FAILS(add(set, "LOADS"), PAPI_EINVAL, "two kinds of core");
    pin_to(p_core, p_core);
    OK(add(set, "LOADS"));
    COUNTS(set, WORK_LOADS);

    OK(PAPI_start(set));
    pin_to(p_core, e_core);
    FAILS(papi_rdpmc_bind(set, &reader), PAPI_EINVAL, "two kinds of core");
    OK(PAPI_stop(set, NULL));
    FAILS(PAPI_start(set), PAPI_EINVAL, "two kinds of core");

    /* The E-cores' PMU does not exist, so this error shows that start turned to it. */
    pin_to(p_core, p_core);
    COUNTS(set, WORK_LOADS);
    pin_to(e_core, e_core);
    FAILS(PAPI_start(set), PAPI_ENOEVNT, "this PMU does not count it");
}

const struct scenario hybrid_scenarios[] = {
    {"two-kinds-of-core", two_kinds_of_core},
    {NULL, NULL},
};

/* The command line of pmc-vpmu. */
#ifndef VPMU_OPTIONS_H
#define VPMU_OPTIONS_H

#include "../settings.h"

#define EXIT_USAGE 2

struct options {
    struct settings settings;
    const char *audit, *blame, *summary;
    bool check_only;
    char **command;
};

/* Exits with EXIT_USAGE and the cause if they are wrong. */
void options_parse(struct options *options, int argc, char **argv);

#endif

/* The command line. Wrong usage ends the program here, with status 2 and what would be valid. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "command.h"

const struct command *options_find_command(int argc, char *const *argv);

/* Fills the invocation, whose command is set. It may reorder argv. */
void options_parse(struct invocation *invocation, int argc, char **argv);

#endif

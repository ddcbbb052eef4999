/* Starts programs from an argument vector. */
#ifndef PROCESS_H
#define PROCESS_H

#include "papi_component/events/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define PROCESS_DESCRIPTORS_MAX 8

struct process {
    const char *const *argv;        /* argv[0] is looked up on PATH */
    const char *const *environment; /* NULL: ours */
    const char *folder;             /* NULL: ours */
    const int *descriptors;         /* become its 0, 1, 2 and so on */
    size_t descriptor_count;
    bool own_group;
};

/* The pid, or a negative errno. The child is killed if we die. */
pid_t process_start(const struct process *process, struct rdpmc_error *error);

/* The error for a program that did not start because of the errno `cause`. */
int process_explain(int cause, const char *program, struct rdpmc_error *error);

/* Whether a program that we start can open this many more files. */
int process_check_descriptors(int needed, struct rdpmc_error *error);

/* Its wait status. */
int process_wait(pid_t pid);

#endif

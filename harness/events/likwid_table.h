/* The installed LIKWID's own codes for its events. */
#ifndef LIKWID_TABLE_H
#define LIKWID_TABLE_H

#include "cpu_model.h"

struct likwid_answer {
    const char *code; /* in LIKWID's options, as in "CONFIG=a3:UMASK=5:THRESHOLD=0x5"; or NULL */
    const char *why;  /* there is no code */
    bool is_absent;   /* LIKWID was asked, and has no such event */
};

/* LIKWID is started when a CPU's first name is asked for. */
struct likwid_answer likwid_table_ask(const char *name, const struct cpu_model *cpu);

/* "LIKWID 5.2.2" */
const char *likwid_table_title(void);

#endif

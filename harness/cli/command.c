/* The table of subcommands. */
#include "command.h"

#include "analysis/studies/study.h"
#include "values.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static int blame_named(struct result *result, struct request *request, struct rdpmc_error *error)
{
    text_list names LIST_AUTO = value_method_names();
    const int position = value_choice(request->operands[0], list_items(names), error);

    if (position < 0)
        return rdpmc_wrap(error, position, "the method %s", error->cause);
    settings_choose_method(&request->settings, &method_table[position]);
    return analyse_blame(result, request, error);
}

static int study_named(struct result *result, struct request *request, struct rdpmc_error *error)
{
    text_list names LIST_AUTO = {0};

    for (size_t i = 0; study_at(i); i++)
        list_add(names, study_at(i)->name);
    list_add(names, NULL);

    const int position = value_choice(request->operands[0], list_items(names), error);
    if (position < 0)
        return rdpmc_wrap(error, position, "the study %s", error->cause);
    return study_run(study_at((size_t)position), result, request, error);
}

const struct command commands[] = {
    {"run", NULL, "Show how wrong each way of reading counters is, and why",
     "  pmc-compare\n"
     "  pmc-compare --methods rdpmc,papi,likwid --kernels hot-loads --size 16K\n"
     "  pmc-compare --kernel-file mine.c --events 'LOADS,LOADS - L1D_LOAD_HIT'\n"
     "  pmc-compare --output report.html\n",
     OPTIONS_OF_RUN, .kind = RESULT_RUN, .analyse = analyse_run},
    {"audit", "-- PROGRAM [ARG...]", "Show how wrong your program's PAPI or LIKWID counts are",
     "  pmc-compare audit -- ./a.out\n"
     "  pmc-compare audit --drop-in -- ./a.out\n"
     "  pmc-compare audit --events PAPI_L1_DCM --l1d 48K,12 --output audit.html -- ./a.out\n"
     "  pmc-compare audit --layer 'timer_*' --callgrind misses.out -- ./a.out\n"
     "  pmc-compare audit --baseline base.json --fail-above 5% -- ./a.out\n",
     OPTIONS_AUDIT | OPTIONS_BASELINE | OPTIONS_OUTPUT | OPTIONS_SOURCE, 1, OPERANDS_ANY,
     .kind = RESULT_AUDIT, .analyse = analyse_audit},
    {"count", "KERNEL_FILE...", "Count your kernels, beside each other or against a baseline",
     "  pmc-compare count naive.c blocked.c --size 96K\n"
     "  pmc-compare count --asm 'mov rax, [r14]' --events 'L1D_LOAD_MISS / LOADS'\n"
     "  pmc-compare count mine.c --output base.json\n"
     "  pmc-compare count mine.c --baseline base.json --fail-above 5%\n",
     OPTIONS_OF_RUN | OPTIONS_BASELINE, 0, OPERANDS_ANY, .kind = RESULT_COUNT,
     .analyse = analyse_count},
    {"list", NULL, "List the methods, kernels, event aliases, studies and CPUs",
     "  pmc-compare list\n", OPTIONS_OUTPUT, .kind = RESULT_LIST, .analyse = analyse_list},
    {"doctor", NULL, "Check what works on this machine, and say how to fix the rest",
     "  pmc-compare doctor\n"
     "  sudo pmc-compare doctor --source hardware\n",
     OPTIONS_OUTPUT | OPTIONS_WORKERS | OPTIONS_SOURCE, .kind = RESULT_DOCTOR,
     .analyse = analyse_doctor},
    {"timing", NULL, "Measure each API call's time and false misses, by the clock",
     "  pmc-compare timing\n"
     "  pmc-compare timing --size 28K --group 4\n"
     "  pmc-compare timing --methods papi,perf-read --cpu 2 --format json\n",
     OPTIONS_TIMING | OPTIONS_OUTPUT | OPTIONS_WORKERS, .kind = RESULT_TIMING,
     .analyse = analyse_timing},
    {"explain", "EVENT", "Say what an event counts, and how to program and spell it",
     "  pmc-compare explain L1D_LOAD_MISS\n"
     "  pmc-compare explain 0x4108D1 --cpu-model skylake\n"
     "  pmc-compare explain PAPI_L1_DCM --cpu-model haswell\n"
     "  pmc-compare explain TOPDOWN.BACKEND_BOUND_SLOTS --cpu-model emeraldrapids\n",
     OPTIONS_OUTPUT | OPTIONS_CPU_MODEL, 1, 1, .kind = RESULT_EXPLAIN, .analyse = analyse_explain},
    {"sweep", NULL, "Plot the error against the working set and the number of events",
     "  pmc-compare sweep --methods rdpmc,papi,likwid\n"
     "  pmc-compare sweep --kernels chase --events L1D_LOAD_MISS --output sweep.html\n",
     OPTIONS_OF_RUN, .kind = RESULT_SWEEP, .analyse = analyse_sweep},
    {"blame", "METHOD", "Name the functions that run inside a method's window",
     "  pmc-compare blame papi-hl\n"
     "  pmc-compare blame likwid --events INSTRUCTIONS\n",
     OPTIONS_OF_RUN, 1, 1, .kind = RESULT_BLAME, .analyse = blame_named},
    {"study", "NAME", "Measure one classic puzzle, and draw the conclusion",
     "  pmc-compare study hot-array\n"
     "  pmc-compare study single-load\n"
     "  pmc-compare study per-access\n"
     "  pmc-compare study flushed-line --output flushed.html\n"
     "  pmc-compare study perf-vs-papi\n",
     OPTIONS_OF_RUN, 1, 1, .kind = RESULT_STUDY, .analyse = study_named},
    {"report", "FILE...", "Draw saved results again, or several side by side",
     "  pmc-compare report saved.json --output report.html\n"
     "  mpirun pmc-compare --output 'survey-%h-%r.json'\n"
     "  pmc-compare report survey-*.json\n",
     OPTIONS_OUTPUT, 1, OPERANDS_ANY, .run = command_report},
    {"env", NULL, "Print the shell exports for the component, or for drop-in mode",
     "  eval \"$(pmc-compare env)\"\n"
     "  cc mine.c $(pkg-config --cflags --libs papi-rdpmc)\n"
     "  eval \"$(pmc-compare env --drop-in)\"\n",
     OPTIONS_EXPORTS, .run = command_env},
    {"exec", "-- PROGRAM [ARG...]",
     "Run a program with our libpapi; simulate counters if there are none",
     "  pmc-compare exec --drop-in -- ./a.out\n"
     "  pmc-compare exec --drop-in -- likwid-perfctr -C 0-3 -g L2 -m ./a.out\n"
     "  pmc-compare exec -- papi_component_avail\n"
     "  pmc-compare exec --source virtual --fault preempt,overflow -- ./a.out\n"
     "  pmc-compare exec --counter 0=0x4108D1 -- ./a.out\n",
     OPTIONS_LIBRARY | OPTIONS_OWN_RDPMC | OPTIONS_SOURCE, 1, OPERANDS_ANY, .run = command_exec},
    {0},
};

/* The message may quote a file, or a file's name. */
int command_complain(const struct rdpmc_error *error)
{
    fprintf(stderr, "pmc-compare: %s\n", text_printable(rdpmc_error_message(error).text, "\n"));
    if (error->code == ERROR_GREW)
        return EXIT_GREW;
    return error->code == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}

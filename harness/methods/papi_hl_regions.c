/* The counts of PAPI's regions appear only in a file written at exit, one region for each begin, so
 * a sample holds its region's number until then. */
#include "papi_hl_regions.h"

#include "papi_hl_output.h"
#include "papi_set.h"
#include "user_pages.h"

#include "events/spelling.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRESH_BLOCK_BYTES 1200 /* too large for malloc's caches of freed blocks */
#define PLACED_REPS_MAX 2000   /* placing costs a page a sample, and more samples need none */
#define REGION "r"

static struct spelling names[PASS_EVENTS_MAX];
static uint32_t event_count;
static int64_t next_region;
static bool places_heap;
static char folder[] = "papi-hl.XXXXXX"; /* in the worker's scratch folder */

void papi_hl_call(void)
{
    PAPI_hl_region_begin(REGION);
    PAPI_hl_region_end(REGION);
    next_region++;
}

/* PAPI splits its list at commas, so an event with an extra MSR goes by nanoBench's spelling. */
static struct spelling spell(const struct job_event *event, bool component)
{
    if (!component)
        return spell_for_papi(&event->event, event->name);
    return event->event.config1 ? spell_for_component_without_comma(&event->event)
                                : spell_for_component(&event->event);
}

int papi_hl_open(const struct job *job, bool component, struct rdpmc_error *error)
{
    char list[sizeof names + PASS_EVENTS_MAX] = "";
    size_t length = 0;

    /* The low-level API says why an event does not work; the high-level one says nothing. */
    const int status = papi_set_open(job, component, error);
    if (status)
        return status;
    papi_set_close();

    event_count = job->event_count;
    places_heap = !component && job->effort.reps <= PLACED_REPS_MAX;
    for (uint32_t i = 0; i < event_count; i++) {
        names[i] = spell(&job->events[i], component);
        length += (size_t)snprintf(list + length, sizeof list - length, "%s%s", i ? "," : "",
                                   names[i].text);
    }
    if (!mkdtemp(folder))
        return rdpmc_fail(error, -EIO, "cannot make a folder for PAPI's output: %s",
                          strerror(errno));
    setenv("PAPI_OUTPUT_DIRECTORY", folder, 1);
    setenv("PAPI_EVENTS", list, 1);
    papi_hl_call();
    /* The rdpmc component reports a lost counter by itself. */
    if (!component && user_pages_attach() < event_count)
        return rdpmc_fail(error, -EIO, "PAPI's high-level API did not start all of %s", list);
    return 0;
}

ALWAYS_INLINE enum verdict region(const struct workload *workload, enum kernel_id id,
                                  uint32_t copies, int64_t *counts)
{
    struct prepared state;

    workload_prepare(workload, id, &state);

    int code = PAPI_hl_region_begin(REGION);
    workload_run(&state, id, copies);
    code |= PAPI_hl_region_end(REGION);
    counts[0] = next_region++;
    return code == PAPI_OK ? VERDICT_GOOD : VERDICT_FAILED;
}

DEFINE_WINDOWS(region);

/* Each region allocates at the top of the heap, so the three samples of a repetition would not
 * share a layout. This pads the heap until its top lies at `offset` in a page. */
static void place_heap(uint32_t offset)
{
    static char *volatile padding; /* never freed, or PAPI would be given its blocks */

    padding = malloc(FRESH_BLOCK_BYTES);
    padding = malloc(FRESH_BLOCK_BYTES +
                     (offset - (uintptr_t)padding - 2 * FRESH_BLOCK_BYTES) % PAGE_BYTES);
}

enum verdict papi_hl_measure(const struct trial *trial, int64_t *counts, struct rdpmc_error *error)
{
    if (places_heap)
        place_heap(trial->stack_shift);

    const enum verdict verdict = user_pages_judge(run_window(region_table, trial, counts));

    if (verdict == VERDICT_FAILED)
        return rdpmc_fail(error, VERDICT_FAILED, "PAPI_hl_region_begin or _end failed");
    return verdict;
}

static json_t *load_output(void)
{
    char pattern[sizeof folder + 32];
    json_t *document = NULL;
    glob_t files;

    snprintf(pattern, sizeof pattern, "%s/papi_hl_output/*.json", folder);
    if (glob(pattern, 0, NULL, &files) == 0)
        document = json_load_file(files.gl_pathv[0], 0, NULL);
    globfree(&files);
    return document;
}

int papi_hl_resolve(int64_t *counts, struct rdpmc_error *error)
{
    static json_t *document;
    const uint64_t number = (uint64_t)counts[0];
    int status = 0;

    if (!document)
        document = load_output();
    if (!document)
        return rdpmc_fail(error, -EIO, "PAPI's high-level API left no readable output");
    for (uint32_t i = 0; i < event_count && !status; i++)
        status = papi_hl_output_count(document, number, names[i].text, &counts[i], error);
    return status;
}

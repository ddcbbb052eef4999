/* Writes the regions in the place and the format that PAPI 7.0 to 7.3 do. */
#include "region_file.h"

#include "fastpath/notice.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define NO_OUTPUT "PAPI's high-level regions write no output: "
#define RANKS 1000000

/* In a region's object, these come before the events. */
enum {
    COLUMN_CYCLES,
    COLUMN_NANOSECONDS,
    COLUMN_FIRST_EVENT
};

struct writer {
    FILE *stream;
    const struct region_file *file;
    struct recording **threads; /* in the order of their ids */
    uint32_t thread_count;
    double nanoseconds_per_cycle;
};

/* A folder of this very second is taken for another MPI rank's. */
static void move_aside(const char *folder)
{
    const time_t now = time(NULL);
    char suffix[32], *target;
    struct stat status;
    struct tm parts;

    /* The name is made in any case, so that the heap does not depend on an earlier run. */
    if (!strftime(suffix, sizeof suffix, "%Y%m%d-%H%M%S", localtime_r(&now, &parts)) ||
        asprintf(&target, "%s-%s", folder, suffix) < 0)
        return;
    if (!stat(folder, &status) && S_ISDIR(status.st_mode) && status.st_mtime < now)
        rename(folder, target);
    free(target);
}

bool region_file_prepare(struct region_file *file, int version)
{
    const PAPI_hw_info_t *hardware = behind()->get_hardware_info();
    const char *chosen = getenv("PAPI_OUTPUT_DIRECTORY");
    char *current = chosen ? NULL : getcwd(NULL, 0), *end = file->cpu;
    const int length = asprintf(&file->folder, "%s/papi_hl_output",
                                chosen    ? chosen
                                : current ? current
                                          : ".");

    free(current);
    if (length < 0 || !hardware)
        return false;
    file->version = version;
    file->most_mhz = hardware->cpu_max_mhz;
    file->least_mhz = hardware->cpu_min_mhz;
    for (const char *byte = hardware->model_string; *byte; byte++) {
        if (byte[0] != ' ' || byte[1] != ' ')
            *end++ = *byte;
    }
    *end = '\0';
    move_aside(file->folder);
    return true;
}

/* Starts a line, after a comma unless it is the first of its object. */
static void put_line(FILE *stream, int depth, bool is_first)
{
    fprintf(stream, "%s\n%*s", is_first ? "" : ",", 2 * depth, "");
}

static void put_text(FILE *stream, const char *text)
{
    putc('"', stream);
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (uint8_t)*text < ' ')
            fprintf(stream, "\\u%04x", *text);
        else
            putc(*text, stream);
    }
    putc('"', stream);
}

static void put_key(FILE *stream, int depth, bool is_first, const char *key)
{
    put_line(stream, depth, is_first);
    put_text(stream, key);
    putc(':', stream);
}

static void put_end(FILE *stream, int depth)
{
    put_line(stream, depth, true);
    putc('}', stream);
}

static long long value_of(const struct writer *writer, const struct region *region, uint32_t column)
{
    if (column == COLUMN_NANOSECONDS)
        return (long long)((double)(int64_t)region->cycles * writer->nanoseconds_per_cycle + 0.5);
    return column == COLUMN_CYCLES ? (long long)region->cycles
                                   : region->values[column - COLUMN_FIRST_EVENT];
}

/* All that was recorded within a region follows it, and has a parent that began no earlier. */
static void put_readings(const struct writer *writer, struct region_walk walk, uint32_t column)
{
    const struct region *const region = walk.region, *next;
    uint32_t count = 0;

    putc('{', writer->stream);
    put_key(writer->stream, 6, true, "region_value");
    fprintf(writer->stream, "\"%lld\"", value_of(writer, region, column));
    while ((next = region_log_next(&walk)) && next->parent &&
           next->parent->number >= region->number) {
        if (next->kind != REGION_READING || next->parent != region)
            continue;
        put_line(writer->stream, 6, false);
        fprintf(writer->stream, "\"read_%u\":\"%lld\"", ++count, value_of(writer, next, column));
    }
    put_end(writer->stream, 5);
}

static void put_region(const struct writer *writer, const struct region_walk *walk)
{
    const struct region_events *events = &writer->file->events;
    struct region *region = walk->region;
    FILE *stream = writer->stream;

    put_line(stream, 4, region->number == 0);
    fprintf(stream, "\"%u\":{", region->number);
    put_key(stream, 5, true, "name");
    put_text(stream, region_name(region, events->count));
    put_key(stream, 5, false, "parent_region_id");
    fprintf(stream, "\"%" PRId64 "\"", region->parent ? (int64_t)region->parent->number : -1);
    for (uint32_t column = 0; column < COLUMN_FIRST_EVENT + events->count; column++) {
        put_key(stream, 5, false,
                column == COLUMN_CYCLES        ? "cycles"
                : column == COLUMN_NANOSECONDS ? "real_time_nsec"
                                               : events->names[column - COLUMN_FIRST_EVENT]);
        if (region->has_readings)
            put_readings(writer, *walk, column);
        else
            fprintf(stream, "\"%lld\"", value_of(writer, region, column));
    }
    put_end(stream, 4);
}

static void put_thread(const struct writer *writer, uint32_t number)
{
    const struct recording *recording = writer->threads[number];
    struct region_walk walk = {recording->log.first, NULL, writer->file->events.count};

    put_line(writer->stream, 2, number == 0);
    fprintf(writer->stream, "\"%u\":{", number);
    put_key(writer->stream, 3, true, "regions");
    putc('{', writer->stream);
    for (uint32_t count = 0; count < recording->count && region_log_next(&walk);) {
        if (walk.region->kind != REGION_READING) {
            put_region(writer, &walk);
            count++;
        }
    }
    put_end(writer->stream, 3);
    put_end(writer->stream, 2);
}

static void put_file(const struct writer *writer)
{
    const struct region_file *file = writer->file;
    FILE *stream = writer->stream;

    fprintf(stream, "{\n  \"papi_version\":\"%d.%d.%d.%d\"", PAPI_VERSION_MAJOR(file->version),
            PAPI_VERSION_MINOR(file->version), PAPI_VERSION_REVISION(file->version),
            PAPI_VERSION_INCREMENT(file->version));
    put_key(stream, 1, false, "cpu_info");
    put_text(stream, file->cpu);
    fprintf(stream, ",\n  \"max_cpu_rate_mhz\":\"%d\",\n  \"min_cpu_rate_mhz\":\"%d\"",
            file->most_mhz, file->least_mhz);
    fputs(",\n  \"event_definitions\":{", stream);
    for (uint32_t i = 0; i < file->events.count; i++) {
        put_key(stream, 2, i == 0, file->events.names[i]);
        fprintf(stream, "{\n      \"component\":\"%s\",\n      \"type\":\"delta\"\n    }",
                file->events.kind == HOT_RDPMC ? "rdpmc" : "perf_event");
    }
    fputs("\n  },\n  \"threads\":{", stream);
    for (uint32_t i = 0; i < writer->thread_count; i++)
        put_thread(writer, i);
    fputs("\n  }\n}\n", stream);
}

/* False if a region has not ended. Another thread may go on recording meanwhile. */
static bool number_regions(struct recording *recording, uint32_t events)
{
    struct region_walk walk = {recording->log.first, NULL, events};

    for (recording->count = 0; region_log_next(&walk);) {
        if (walk.region->kind == REGION_OPEN)
            return false;
        if (walk.region->kind == REGION_CLOSED)
            walk.region->number = recording->count++;
    }
    return true;
}

static int compare_threads(const void *a, const void *b)
{
    const struct recording *const *first = a, *const *second = b;

    return (*first)->thread - (*second)->thread;
}

static int32_t find_rank(void)
{
    static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "ALPS_APP_PE", "PMI_RANK",
                                            "SLURM_PROCID"};
    uint32_t random = (uint32_t)getpid();

    for (size_t i = 0; i < sizeof variables / sizeof variables[0]; i++) {
        const char *value = getenv(variables[i]);

        if (value)
            return (int32_t)strtol(value, NULL, 10);
    }
    (void)!getrandom(&random, sizeof random, GRND_NONBLOCK);
    return (int32_t)(random % RANKS);
}

static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

/* Processes of one rank, as after a fork, add to one file in turn. */
static void save(struct writer *writer, char *path)
{
    make_folders(path);
    writer->stream = fopen(path, "ae");
    if (writer->stream) {
        fcntl(fileno(writer->stream), F_SETLKW, &(struct flock){.l_type = F_WRLCK});
        put_file(writer);
    }
    if (!writer->stream || ferror(writer->stream) | fclose(writer->stream))
        notice(NO_OUTPUT "cannot write %s: %m", path);
    if (!getenv("PAPI_REPORT"))
        return;
    writer->stream = stdout;
    fputs("\n\nPAPI-HL Output:\n", stdout);
    put_file(writer);
    putchar('\n');
}

void region_file_write(const struct region_file *file, struct recording *recordings,
                       double nanoseconds_per_cycle)
{
    struct writer writer = {.file = file, .nanoseconds_per_cycle = nanoseconds_per_cycle};
    size_t count = 0;
    char *path;

    for (struct recording *each = recordings; each; each = each->next, count++) {
        if (!number_regions(each, file->events.count)) {
            notice(NO_OUTPUT "one has not ended");
            return;
        }
    }
    if (!count)
        return;
    writer.threads = calloc(count, sizeof(struct recording *));
    if (!writer.threads || asprintf(&path, "%s/rank_%06d.json", file->folder, find_rank()) < 0) {
        notice(NO_OUTPUT "out of memory");
    } else {
        for (struct recording *each = recordings; each; each = each->next) {
            if (each->count)
                writer.threads[writer.thread_count++] = each;
        }
        qsort(writer.threads, writer.thread_count, sizeof(struct recording *), compare_threads);
        save(&writer, path);
        free(path);
    }
    free(writer.threads);
}

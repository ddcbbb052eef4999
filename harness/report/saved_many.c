/* Loads many saved results on several threads, and keeps only what a comparison needs of each. */
#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>

#include "parser_pool.h"
#include "saved.h"

/* Each thread holds a whole document, and a login node is shared. */
#define MOST_THREADS 8

struct job {
    struct saved_files *files;
    char *const *paths;
    locale_t locale;

    pthread_mutex_t lock; /* for all below */
    size_t next;
    size_t first_bad; /* files->count while there is none */
    int status;
    struct rdpmc_error *error;
};

static int reduce_file(const struct job *job, size_t index, struct rdpmc_error *error)
{
    const struct saved_files *files = job->files;
    const char *path = job->paths[index];
    json_t *document;
    bool complete = true;

    parser_pool_begin();
    const int status = saved_load(&document, path, false, error);
    parser_pool_end();

    if (status != 0)
        return status;
    if (files->sheets) {
        complete = sheet_fill(&files->sheets[index], document, path);
    } else {
        struct digest *digests = &files->digests[index * MOST_DIGESTS];

        for (size_t i = view_digest(digests, document, path); i-- > 0;)
            complete &= !digests[i].arena.failed;
    }
    json_decref(document);
    return complete ? 0 : rdpmc_fail(error, -ENOMEM, "%.250s: out of memory", path);
}

static void *work(void *argument)
{
    struct job *job = argument;

    uselocale(job->locale);
    parser_pool_open();
    pthread_mutex_lock(&job->lock);
    while (job->next < job->first_bad) {
        const size_t index = job->next++;
        struct rdpmc_error error;

        pthread_mutex_unlock(&job->lock);
        const int status = reduce_file(job, index, &error);
        pthread_mutex_lock(&job->lock);

        if (status != 0 && index < job->first_bad) {
            job->first_bad = index;
            job->status = status;
            *job->error = error;
        }
    }
    pthread_mutex_unlock(&job->lock);
    parser_pool_close();
    return NULL;
}

static size_t usable_cpus(void)
{
    cpu_set_t cpus;

    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : MOST_THREADS;
}

int saved_reduce(struct saved_files *files, char *const *paths, size_t count, bool to_sheets,
                 struct rdpmc_error *error)
{
    struct job job = {
        .files = files,
        .paths = paths,
        .locale = uselocale(NULL),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .first_bad = count,
        .error = error,
    };
    const size_t cpus = usable_cpus(), wanted = MIN(MIN(cpus, MOST_THREADS), count);
    pthread_t helpers[MOST_THREADS];
    size_t started = 0;

    *files = (struct saved_files){.count = count};
    if (to_sheets)
        files->sheets = calloc(count, sizeof *files->sheets);
    else
        files->digests = calloc(count * MOST_DIGESTS, sizeof *files->digests);
    if (!files->sheets && !files->digests)
        return rdpmc_fail(error, -ENOMEM, "out of memory");

    json_object_seed(0);
    parser_pool_install();
    /* This thread works too, so helpers that cannot start cost only time. */
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, work, &job) == 0)
        started++;
    work(&job);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    parser_pool_remove();
    return job.status;
}

void saved_free(struct saved_files *files)
{
    for (size_t i = 0; files->sheets && i < files->count; i++)
        sheet_free(&files->sheets[i]);
    for (size_t i = 0; files->digests && i < files->count * MOST_DIGESTS; i++)
        arena_free(&files->digests[i].arena);
    free(files->sheets);
    free(files->digests);
}

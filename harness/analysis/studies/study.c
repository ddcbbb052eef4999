/* The table of studies, and what they share. */
#include "study.h"

#include "measure/describe.h"

#include <errno.h>

/* The linker gathers what STUDY declares. */
extern const struct study *const __start_studies[], *const __stop_studies[];

const struct study *study_at(size_t position)
{
    return position < (size_t)(__stop_studies - __start_studies) ? __start_studies[position] : NULL;
}

int study_run(const struct study *study, struct result *result, struct request *request,
              struct rdpmc_error *error)
{
    const struct settings *settings = &request->settings;

    if (settings->kernel_count || settings->kernel_file || settings->event_source_count)
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "a study chooses its own kernels and events"),
            "use 'run' for yours");

    const int status = session_choose_source(&request->session, settings, error);
    if (status && !(status == -ENODEV && study->works_by_clock && settings->source == SOURCE_UNSET))
        return status;
    result->study = study->name;
    result->title = study->question;
    describe_session(result, &request->session, settings);
    return study->run(result, &request->session, *settings, error);
}

struct histogram_chart *study_add_histogram(struct result *result, const char *title,
                                            const char *unit)
{
    if (!list_count(result->histograms))
        list_add(result->notes, "A histogram's last bin also holds all that lies beyond it.");
    return list_add(result->histograms, {.title = title, .unit = unit});
}

void study_add_series(struct histogram_chart *chart, const char *name,
                      const struct histogram *histogram)
{
    struct distribution *series = list_add(chart->series, {.name = name});

    for (uint32_t bin = 0; bin < HISTOGRAM_BINS; bin++) {
        if (histogram->bins[bin])
            list_add(series->bins,
                     {(double)bin * histogram->bin_width, (double)histogram->bins[bin]});
    }
}

/* From PAPI's native events to counters, and from counts back to their values. */
#include "rdpmc_control.h"

#include "rdpmc_derived.h"
#include "rdpmc_names.h"

#include <errno.h>
#include <string.h>

struct layout {
    uint32_t name_count, term_count;
    const char *names[RDPMC_GROUP_MAX];
    struct rdpmc_term terms[RDPMC_TERMS_MAX];
};

/* An event keeps its position for good, because PAPI_remove_event does not look them up again. */
static void place_events(struct rdpmc_control *control, NativeInfo_t *native, uint32_t count,
                         const char *name_at[RDPMC_GROUP_MAX])
{
    for (uint32_t i = 0; i < count; i++) {
        if (native[i].ni_position < 0)
            continue;
        name_at[native[i].ni_position] = rdpmc_names_get((uint32_t)native[i].ni_event);
        /* A bug of PAPI's: it moves the last event into a removed one's entry without its code. */
        native[i].ni_papi_code = control->papi_codes[native[i].ni_position];
    }
    for (uint32_t i = 0, position = 0; i < count; i++) {
        if (native[i].ni_position >= 0)
            continue;
        while (name_at[position])
            position++;
        native[i].ni_position = (int)position;
        name_at[position] = rdpmc_names_get((uint32_t)native[i].ni_event);
        control->papi_codes[position] = native[i].ni_papi_code;
    }
}

/* Events share a counter where they name it alike. */
static int add_terms(struct layout *layout, uint8_t position, const char *name,
                     struct rdpmc_error *error)
{
    struct rdpmc_sum sum;

    if (rdpmc_derived_expand(&sum, name, error))
        return error->code;
    for (uint32_t i = 0; i < sum.count; i++) {
        uint8_t counter = 0;

        while (counter < layout->name_count && layout->names[counter] != sum.names[i])
            counter++;
        if (counter == RDPMC_GROUP_MAX || layout->term_count == RDPMC_TERMS_MAX)
            return rdpmc_fail(error, -ENOSPC,
                              "cannot add %s: a set holds at most %d counters, and %d uses of them",
                              name, RDPMC_GROUP_MAX, RDPMC_TERMS_MAX);
        layout->names[counter] = sum.names[i];
        layout->name_count += counter == layout->name_count;
        layout->terms[layout->term_count++] =
            (struct rdpmc_term){position, counter, (int16_t)sum.weights[i]};
    }
    return 0;
}

bool rdpmc_terms_are_direct(const struct rdpmc_term *terms, uint32_t count, uint32_t counters)
{
    for (uint32_t i = 0; i < count; i++) {
        if (terms[i].value != i || terms[i].counter != i || terms[i].weight != 1)
            return false;
    }
    return count == counters;
}

int rdpmc_control_update(struct rdpmc_control *control, NativeInfo_t *native, uint32_t count,
                         struct rdpmc_error *error)
{
    const char *name_at[RDPMC_GROUP_MAX] = {NULL};
    struct layout layout = {0};

    place_events(control, native, count, name_at);
    for (uint8_t position = 0; position < RDPMC_GROUP_MAX; position++) {
        if (name_at[position] && add_terms(&layout, position, name_at[position], error))
            return error->code;
    }
    control->is_direct = rdpmc_terms_are_direct(layout.terms, layout.term_count, layout.name_count);
    control->term_count = layout.term_count;
    memcpy(control->terms, layout.terms, sizeof layout.terms);
    return rdpmc_set_assign(&control->set, layout.names, layout.name_count, error);
}

bool rdpmc_control_read(struct rdpmc_control *control)
{
    uint32_t value = RDPMC_GROUP_MAX;
    uint64_t sum = 0;

    if (!rdpmc_set_sample(&control->set))
        return false;
    for (uint32_t i = 0; i < control->term_count; i++) {
        const struct rdpmc_term *term = &control->terms[i];
        const struct rdpmc_tally *tally = &control->set.tallies[term->counter];

        sum = (term->value == value ? sum : 0) +
              (uint64_t)term->weight * (tally->total - tally->base);
        value = term->value;
        control->values[value] = (long long)sum;
    }
    return true;
}

/* From PAPI's native events to counters, and from counts back to their values. */
#include "control.h"

#include "../events/names.h"
#include "preset.h"

#include <errno.h>
#include <string.h>

_Static_assert(RDPMC_SUMS_MAX == RDPMC_GROUP_MAX, "a sum for each event, a term for each counter");

struct layout {
    uint32_t name_count;
    const char *names[RDPMC_GROUP_MAX];
    struct rdpmc_sums sums;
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
    struct rdpmc_operands sum;

    if (rdpmc_preset_expand(&sum, name, error))
        return error->code;
    for (uint32_t i = 0; i < sum.count; i++) {
        uint8_t counter = 0;

        while (counter < layout->name_count && layout->names[counter] != sum.names[i])
            counter++;
        if (counter == RDPMC_GROUP_MAX)
            return rdpmc_fail(error, -ENOSPC, "cannot add %s: a set holds at most %d counters",
                              name, RDPMC_GROUP_MAX);
        if (!rdpmc_sums_add_term(&layout->sums, position, counter, sum.weights[i]))
            return rdpmc_fail(error, -EOPNOTSUPP, "%s has too large a weight", name);
        layout->names[counter] = sum.names[i];
        layout->name_count += counter == layout->name_count;
    }
    return 0;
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
    control->is_direct = rdpmc_sums_are_direct(&layout.sums, layout.name_count);
    control->sums = layout.sums;
    return rdpmc_set_assign(&control->set, layout.names, layout.name_count, error);
}

bool rdpmc_control_read(struct rdpmc_control *control)
{
    long long counts[RDPMC_GROUP_MAX];

    if (!rdpmc_set_read(&control->set, counts))
        return false;
    memset(control->values, 0, sizeof control->values);
    rdpmc_sums_add_up(&control->sums, counts, control->values);
    return true;
}

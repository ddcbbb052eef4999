/* Names mean what they mean to --events. */
#include "modelled_event.h"

#include "events/spelling.h"

#include "papi_component/papi_rdpmc.h"

void event_catalogue_open(struct event_catalogue *catalogue, const struct event_list *chosen)
{
    *catalogue = (struct event_catalogue){chosen, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                          g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void event_catalogue_close(struct event_catalogue *catalogue)
{
    g_hash_table_unref(catalogue->by_name);
    g_hash_table_unref(catalogue->by_model);
}

const char *papi_name_of(const struct event_list *chosen, const struct listed_event *event)
{
    const struct term *term = event_term(chosen, event, 0);

    if (g_str_has_prefix(event->label, "PAPI_") || g_str_has_prefix(event->label, COMPONENT_PREFIX))
        return event->label;
    return text_intern(
        spell_for_papi(&term->event, term->libpfm4_name ? term->libpfm4_name : term->name).text);
}

const char *label_of_papi_name(const struct event_list *chosen, const char *name)
{
    LIST_FOR_EACH (listed, chosen->events) {
        if (text_equal(papi_name_of(chosen, listed), name))
            return listed->label;
    }
    return name;
}

/* In the order of their codes, which is part of PAPI's binary interface. */
const char *papi_preset_name(int32_t code)
{
    static const char names[] =
        "L1_DCM L1_ICM L2_DCM L2_ICM L3_DCM L3_ICM L1_TCM L2_TCM L3_TCM CA_SNP CA_SHR CA_CLN "
        "CA_INV CA_ITV L3_LDM L3_STM BRU_IDL FXU_IDL FPU_IDL LSU_IDL TLB_DM TLB_IM TLB_TL L1_LDM "
        "L1_STM L2_LDM L2_STM BTAC_M PRF_DM L3_DCH TLB_SD CSR_FAL CSR_SUC CSR_TOT MEM_SCY MEM_RCY "
        "MEM_WCY STL_ICY FUL_ICY STL_CCY FUL_CCY HW_INT BR_UCN BR_CN BR_TKN BR_NTK BR_MSP BR_PRC "
        "FMA_INS TOT_IIS TOT_INS INT_INS FP_INS LD_INS SR_INS BR_INS VEC_INS RES_STL FP_STAL "
        "TOT_CYC LST_INS SYC_INS L1_DCH L2_DCH L1_DCA L2_DCA L3_DCA L1_DCR L2_DCR L3_DCR L1_DCW "
        "L2_DCW L3_DCW L1_ICH L2_ICH L3_ICH L1_ICA L2_ICA L3_ICA L1_ICR L2_ICR L3_ICR L1_ICW "
        "L2_ICW L3_ICW L1_TCH L2_TCH L3_TCH L1_TCA L2_TCA L3_TCA L1_TCR L2_TCR L3_TCR L1_TCW "
        "L2_TCW L3_TCW FML_INS FAD_INS FDV_INS FSQ_INS FNV_INS FP_OPS SP_OPS DP_OPS VEC_SP VEC_DP "
        "REF_CYC";
    const uint32_t index = (uint32_t)code ^ (uint32_t)PAPI_PRESET_MASK;

    if (index > PAPI_REF_CYC_idx)
        return NULL;

    g_auto(GStrv) words = g_strsplit(names, " ", 0);
    return text_after("PAPI_", words[index]);
}

static void add_part(struct modelled_event *event, const struct model *model, int32_t weight)
{
    for (enum tally tally = 0; tally < TALLY_COUNT; tally++)
        event->weights[tally] +=
            weight * ((int64_t)(model->plus >> tally & 1) - (int64_t)(model->minus >> tally & 1));
    event->tallies |= model->plus | model->minus;
    event->part_count++;
    event->general_counters += !model_is_instructions(model);
    event->depends_on_caches |= model_depends_on_caches(model);
    event->counts_misses = !(event->tallies & ((UINT64_C(1) << TALLY_FIRST_OF_CACHES) - 1));
}

/* Gives why not, or NULL. */
static const char *add_parts(struct modelled_event *event, struct event_list *list,
                             const char *name)
{
    struct rdpmc_error error;

    if (event_list_add(list, name, name, &error))
        return text_printf("what it counts is not known here (%s)", error.cause);

    const struct listed_event *listed = list_items(list->events);
    for (uint32_t i = 0; i < listed->part_count; i++) {
        const struct term *term = event_term(list, listed, i);

        event->is_cycles = text_equal(omission_of_term(term), NO_CYCLES);
        event->is_software = !model_of_term(term) && !omission_of_term(term);
        if (!(term->event.domain & RDPMC_DOMAIN_USER))
            return REASON_KERNEL_ONLY;
        if (!model_of_term(term))
            return omission_of_term(term) ? omission_of_term(term)
                                          : "the real kernel counts it, and not the virtual PMU";
        add_part(event, model_of_term(term), listed->parts[i].weight);
        event->counts_kernel |= (term->event.domain & RDPMC_DOMAIN_KERNEL) != 0;
    }
    return listed->unavailable;
}

const struct modelled_event *event_named_by_papi(struct event_catalogue *catalogue,
                                                 const char *name)
{
    const struct event_list *chosen = catalogue->chosen;
    struct modelled_event *event = g_hash_table_lookup(catalogue->by_name, name);
    struct event_list list = {chosen->core, chosen->domain, chosen->preset_table, .as_papi = true};

    if (event)
        return event;
    event = g_new0(struct modelled_event, 1);
    event->label = name;
    event->unavailable = add_parts(event, &list, event->label);
    event_list_free(&list);
    g_hash_table_insert(catalogue->by_name, (char *)name, event);
    return event;
}

const struct modelled_event *event_read_at_instant(struct event_catalogue *catalogue,
                                                   const char *name)
{
    const char *label = text_printf("%s=instant", name);
    struct modelled_event *event = g_hash_table_lookup(catalogue->by_name, label);

    if (event)
        return event;
    event = g_new0(struct modelled_event, 1);
    event->label = label;
    event->unavailable = "PAPI gives its value at the region's end, not the region's count";
    g_hash_table_insert(catalogue->by_name, (char *)label, event);
    return event;
}

static const char *label_of_config(const struct event_list *chosen, uint16_t config)
{
    LIST_FOR_EACH (listed, chosen->events) {
        if (event_is_single(listed) && event_term(chosen, listed, 0)->raw == config)
            return listed->label;
    }
    for (uint32_t alias = 0; alias < RDPMC_ALIAS_COUNT; alias++) {
        if (chosen->core->aliases[alias].config == config)
            return rdpmc_aliases[alias].name;
    }
    return text_printf("r%04x", config);
}

const struct modelled_event *event_read_by_likwid(struct event_catalogue *catalogue,
                                                  const struct model *model)
{
    struct modelled_event *event =
        g_hash_table_lookup(catalogue->by_model, GUINT_TO_POINTER(model->config));

    if (event || model_is_cycles(model))
        return event;
    event = g_new0(struct modelled_event, 1);
    event->label = label_of_config(catalogue->chosen, model->config);
    add_part(event, model, 1);
    g_hash_table_insert(catalogue->by_model, GUINT_TO_POINTER(model->config), event);
    return event;
}

int64_t modelled_event_count(const struct modelled_event *event, const struct tallies *from,
                             const struct tallies *to)
{
    int64_t count = 0;

    for (uint64_t mask = event->tallies; mask; mask &= mask - 1) {
        const int tally = __builtin_ctzll(mask);

        count += event->weights[tally] * (int64_t)(to->of[tally] - from->of[tally]);
    }
    return count;
}

/* The numbers of PAPI's options are part of its binary interface. */
#include "replay_sets.h"

#include "papi_component/papi_rdpmc.h"

void sets_inherit(struct audited_process *child, const struct audited_process *parent)
{
    GHashTableIter each;
    gpointer key, value;

    child->domain_traits = parent->domain_traits;
    g_hash_table_iter_init(&each, parent->names);
    while (g_hash_table_iter_next(&each, &key, &value))
        g_hash_table_insert(child->names, key, value);
    g_hash_table_iter_init(&each, parent->sets);
    while (g_hash_table_iter_next(&each, &key, &value)) {
        const struct audited_set *set = value;
        struct audited_set *copy = process_set(child, GPOINTER_TO_INT(key));

        copy->traits = set->traits;
        LIST_FOR_EACH (member, set->members)
            list_add(copy->members, *member);
    }
}

static struct set_member member_of(struct replay *replay, const struct audited_process *process,
                                   const struct audit_call *call, int32_t code, const char *text)
{
    const char *name = code ? papi_preset_name(code) : text_intern(text);

    if (!name)
        name = g_hash_table_lookup(process->names, GINT_TO_POINTER(code));
    if (!name)
        name = text_printf("event_code_%x", (uint32_t)code);
    if (call->inner && text_list_has(replay->instant, name))
        return (struct set_member){name, code, event_read_at_instant(&replay->catalogue, name)};

    const char *label = call->inner ? label_of_papi_name(replay->catalogue.chosen, name) : name;
    return (struct set_member){name, code, event_named_by_papi(&replay->catalogue, label)};
}

static void remove_member(struct audited_set *set, struct set_member removed)
{
    set->traits |= SET_HAD_REMOVAL;
    LIST_FOR_EACH (member, set->members) {
        if (!g_ascii_strcasecmp(member->name, removed.name) ||
            (member->code && member->code == removed.code)) {
            g_array_remove_index(set->members.array, (guint)(member - list_items(set->members)));
            return;
        }
    }
}

static void change_members(struct replay *replay, struct audited_process *process,
                           const struct audit_record *record, const char *text)
{
    const struct audit_call *call = &record->call;
    struct audited_set *set = process_set(process, call->set);

    if (!list_count(set->members) && !set->has_own_domain)
        set->traits |= process->domain_traits;
    for (uint32_t i = 0; i < (*text ? 1 : call->count); i++) {
        const struct set_member member =
            member_of(replay, process, call, call->count ? (int32_t)call->values[i] : 0, text);
        const char *unavailable =
            set->traits & SET_WITHOUT_USER ? REASON_KERNEL_ONLY : member.event->unavailable;

        replay->has_cycles |= member.event->is_cycles;
        if (record->kind == AUDIT_REMOVE && !call->failed)
            remove_member(set, member);
        else if (record->kind == AUDIT_ADD && call->failed)
            replay_note(&replay->refused,
                        text_printf("%s (%s)", member.event->label,
                                    unavailable ? unavailable
                                                : "the virtual PMU has four general counters"));
        else if (record->kind == AUDIT_ADD)
            list_add(set->members, member);
    }
}

static uint32_t traits_of_domain(int64_t domain)
{
    return (domain & PAPI_DOM_USER ? 0 : SET_WITHOUT_USER) |
           (domain & PAPI_DOM_KERNEL ? SET_WITH_KERNEL : 0);
}

/* The structs of domains and granularities have the component, the set and the value. The others
 * start with the set. */
static void take_option(struct audited_process *process, int32_t option, const int64_t *ints)
{
    const int32_t number = (int32_t)ints[option == PAPI_DOMAIN || option == PAPI_GRANUL];

    if (option == PAPI_DEFDOM) {
        process->domain_traits = traits_of_domain(ints[2]);
    } else if (option == PAPI_DOMAIN) {
        struct audited_set *set = process_set(process, number);

        set->has_own_domain = true;
        set->traits &= ~(uint32_t)(SET_WITHOUT_USER | SET_WITH_KERNEL);
        set->traits |= traits_of_domain(ints[2]);
    } else if (option == PAPI_MULTIPLEX) {
        process_set(process, number)->traits |= SET_MULTIPLEXED;
    } else if (option == PAPI_DETACH) {
        process_set(process, number)->traits &= ~(uint32_t)SET_OF_OTHERS;
    } else if (option == PAPI_ATTACH || option == PAPI_CPU_ATTACH ||
               (option == PAPI_INHERIT && ints[1]) ||
               (option == PAPI_GRANUL && ints[2] != PAPI_GRN_THR)) {
        process_set(process, number)->traits |= SET_OF_OTHERS;
    }
}

void sets_take_change(struct replay *replay, struct audited_process *process,
                      const struct audit_record *record, const char *text)
{
    const struct audit_call *call = &record->call;

    if (record->kind == AUDIT_ADD || record->kind == AUDIT_REMOVE) {
        change_members(replay, process, record, text);
    } else if (call->failed) {
        return;
    } else if (record->kind == AUDIT_NAME) {
        g_hash_table_insert(process->names, GINT_TO_POINTER((int32_t)call->values[0]),
                            (char *)text_intern(text));
    } else if (record->kind == AUDIT_OPTION) {
        take_option(process, call->set, call->values);
    } else {
        process_stop_set(process, process_set(process, call->set));
        g_hash_table_remove(process->sets, GINT_TO_POINTER(call->set));
    }
}

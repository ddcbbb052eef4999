/* The Fortran forms of the front's calls. PAPI's own call the C ones, but in a libpapi that was
 * linked with -Bsymbolic-functions those calls do not come through the front. */
#include "../fortran_name.h"

/* Compilers add no underscore, one or two, or write the name in capitals. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares */
#define SPELLING(name, other) PAPI_RDPMC_API __typeof__(name) other __attribute__((alias(#name)));
#define OTHER_SPELLINGS(first, name, capitals)                                                     \
    SPELLING(first, papif_##name##__) SPELLING(first, PAPIF_##capitals)

#define FORTRAN(name, capitals, statement, ...)                                                    \
    PAPI_RDPMC_API void papif_##name(__VA_ARGS__);                                                 \
    void papif_##name(__VA_ARGS__)                                                                 \
    {                                                                                              \
        statement;                                                                                 \
    }                                                                                              \
    OTHER_SPELLINGS(papif_##name, name, capitals)

#define CALL(name, capitals, statement, ...)                                                       \
    FORTRAN(name, capitals, statement, __VA_ARGS__) SPELLING(papif_##name, papif_##name##_)

#define OF_SET(name, capitals)                                                                     \
    CALL(name, capitals, *check = PAPI_##name(*set), const int *set, int *check)
#define OF_SET_POINTER(name, capitals)                                                             \
    CALL(name, capitals, *check = PAPI_##name(set), int *set, int *check)
#define OF_VALUES(name, capitals)                                                                  \
    CALL(name, capitals, *check = PAPI_##name(*set, values), const int *set, long long *values,    \
         int *check)
#define OF_CODE(name, capitals)                                                                    \
    CALL(name, capitals, *check = PAPI_##name(*set, *code), const int *set, const int *code,       \
         int *check)
#define OF_CODES(name, capitals)                                                                   \
    CALL(name, capitals, *check = PAPI_##name(*set, codes, *count), const int *set, int *codes,    \
         const int *count, int *check)
#define OF_NAME(name, capitals)                                                                    \
    CALL(name, capitals, *check = PAPI_##name(*set, fortran_name(text, length).text),              \
         const int *set, const char *text, int *check, int length)
/* regions.c has the usual spelling of these. */
#define OF_REGION(name, capitals)                                                                  \
    FORTRAN(name, capitals, papif_##name##_(text, check, length), const char *text, int *check,    \
            int length)

static int set_domain(int set, int domain)
{
    PAPI_option_t option = {.domain = {.eventset = set, .domain = domain}};

    return PAPI_set_opt(PAPI_DOMAIN, &option);
}

CALL(library_init, LIBRARY_INIT, *check = PAPI_library_init(*check), int *check)
CALL(shutdown, SHUTDOWN, PAPI_shutdown(), void)
CALL(unregister_thread, UNREGISTER_THREAD, *check = PAPI_unregister_thread(), int *check)
OF_SET_POINTER(create_eventset, CREATE_EVENTSET)
OF_SET_POINTER(destroy_eventset, DESTROY_EVENTSET)
OF_SET(cleanup_eventset, CLEANUP_EVENTSET)
OF_CODE(add_event, ADD_EVENT)
OF_CODES(add_events, ADD_EVENTS)
OF_NAME(add_named_event, ADD_NAMED_EVENT)
OF_CODE(remove_event, REMOVE_EVENT)
OF_CODES(remove_events, REMOVE_EVENTS)
OF_NAME(remove_named_event, REMOVE_NAMED_EVENT)
CALL(set_event_domain, SET_EVENT_DOMAIN, *check = set_domain(*set, *domain), const int *set,
     const int *domain, int *check)
OF_SET(set_multiplex, SET_MULTIPLEX)
OF_SET(start, START)
OF_SET(reset, RESET)
OF_SET(num_events, NUM_EVENTS)
OF_VALUES(stop, STOP)
OF_VALUES(read, READ)
OF_VALUES(accum, ACCUM)
OF_VALUES(write, WRITE)
CALL(read_ts, READ_TS, *check = PAPI_read_ts(*set, values, cycles), const int *set,
     long long *values, long long *cycles, int *check)
CALL(state, STATE, *check = PAPI_state(*set, state), const int *set, int *state, int *check)
OF_REGION(hl_region_begin, HL_REGION_BEGIN)
OF_REGION(hl_region_end, HL_REGION_END)
CALL(hl_read, HL_READ, *check = PAPI_hl_read(fortran_name(text, length).text), const char *text,
     int *check, int length)
CALL(hl_stop, HL_STOP, *check = PAPI_hl_stop(), int *check)

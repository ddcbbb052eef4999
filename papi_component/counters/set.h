/* A group of counters that belongs to one thread, and their counts since start or reset. */
#ifndef RDPMC_SET_H
#define RDPMC_SET_H

#include "blanks.h"
#include "reader.h"

#define RDPMC_LOST_COUNTER                                                                         \
    "counts were missed: Linux took a counter away, or the thread moved to another kind of core"

/* Gives the event of a name on this kind of core. `domain` is the set's. */
typedef int rdpmc_set_parser(struct rdpmc_event *event, const char *name, enum rdpmc_domain domain,
                             const struct rdpmc_cpu *cpu, struct rdpmc_error *error);

struct rdpmc_history {
    uint64_t time_lost;  /* the event's time without a counter, as of the start */
    uint64_t total, raw; /* of a bare counter, as last read */
};

enum rdpmc_state {
    RDPMC_STOPPED,
    RDPMC_RUNNING,
    RDPMC_LOST /* counts were missed; reads fail until a reset */
};

/* It must not move in memory. */
struct rdpmc_set {
    struct rdpmc_reader *reader; /* `own_reader`, unless it was moved */
    uintptr_t thread; /* that opened the group; 0 in a forked child, and once it has exited */
    enum rdpmc_state state;
    uint32_t count;
    bool is_bare, allow_syscall;
    bool bound; /* an inline reader may point at the group's pages, or at its blanks */
    struct rdpmc_reader own_reader;
    struct rdpmc_history histories[RDPMC_GROUP_MAX];

    rdpmc_set_parser *parse;
    const char *loss; /* why it is RDPMC_LOST */
    enum rdpmc_domain domain;
    const char *names[RDPMC_GROUP_MAX];
    struct rdpmc_page_key keys[RDPMC_GROUP_MAX];
    struct rdpmc_group group;
    struct rdpmc_blank *blanks;
    struct rdpmc_set *next;
};

/* An empty set, read under lfence. */
void rdpmc_set_init(struct rdpmc_set *set, rdpmc_set_parser *parse);

/* Keeps the set's reader in `place` from now on; with NULL, in the set again. */
void rdpmc_set_move_reader(struct rdpmc_set *set, struct rdpmc_reader *place);

/* Opens the named events for the calling thread, in place of the set's present ones. */
int rdpmc_set_assign(struct rdpmc_set *set, const char *const *names, uint32_t count,
                     struct rdpmc_error *error);
int rdpmc_set_choose_domain(struct rdpmc_set *set, enum rdpmc_domain domain,
                            struct rdpmc_error *error);

int rdpmc_set_start(struct rdpmc_set *set, struct rdpmc_error *error);
void rdpmc_set_stop(struct rdpmc_set *set);

/* Zeroes the counts. If they were lost it gets the counters back first, or else stops the set. */
int rdpmc_set_reset(struct rdpmc_set *set, struct rdpmc_error *error);

/* Each counter's count, in any case that the reader alone does not cover. If it fails,
 * rdpmc_set_explain says why. */
bool rdpmc_set_read(struct rdpmc_set *set, long long *counts);

/* The same from any thread, by system calls. If it fails, rdpmc_set_explain_loss says why. */
bool rdpmc_set_read_remotely(const struct rdpmc_set *set, long long *counts);

/* -ESTALE: counts were lost. -EINVAL: this is not the set's thread. */
int rdpmc_set_explain(const struct rdpmc_set *set, struct rdpmc_error *error);
int rdpmc_set_explain_loss(const struct rdpmc_set *set, struct rdpmc_error *error);

/* The errors for a feature of PAPI's that a set lacks. */
int rdpmc_set_refuse(const char *feature, struct rdpmc_error *error);
int rdpmc_set_refuse_write(struct rdpmc_error *error);

/* Points an inline reader at a running set, in the order of its counters. */
int rdpmc_set_bind(struct rdpmc_set *set, papi_rdpmc_reader_t *reader, struct rdpmc_error *error);

/* Gives back all that the set holds. Its inline readers end here. */
void rdpmc_set_release(struct rdpmc_set *set);

/* Releases the sets that threads left behind. */
void rdpmc_set_release_all(void);

#endif

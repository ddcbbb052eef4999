/* The writing end of the file that --audit names. */
#ifndef VPMU_AUDIT_RING_H
#define VPMU_AUDIT_RING_H

#include "../audit_record.h"

/* The file is mapped over this variable. */
extern struct audit_ring audit_ring;

void audit_ring_attach(const char *path);

/* From now on, records are of this process and thread. */
void audit_ring_sign(uint64_t process, uint64_t thread);

/* The machine is locked from one to the other. `text` is cut to fit; the union holds old bytes. */
struct audit_record *audit_ring_claim(enum audit_kind kind, const char *text);
void audit_ring_publish(void);

/* A record that has no more than these. */
void audit_ring_tell(enum audit_kind kind, const char *text, uint64_t number);

#endif

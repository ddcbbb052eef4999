/* The writing end of the file that --audit names. */
#ifndef VPMU_AUDIT_RING_H
#define VPMU_AUDIT_RING_H

#include "../audit_record.h"

void audit_ring_attach(const char *path);

/* The machine is locked from one to the other. The record holds old bytes, but for its kind. */
struct audit_record *audit_ring_claim(enum audit_kind kind);
void audit_ring_publish(void);

#endif

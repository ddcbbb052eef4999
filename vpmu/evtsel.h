/* The control bits of an event-select register. */
#ifndef VPMU_EVTSEL_H
#define VPMU_EVTSEL_H

#define EVTSEL_USR (1U << 16)
#define EVTSEL_OS (1U << 17)
#define EVTSEL_PIN (1U << 19)
#define EVTSEL_INT (1U << 20)
#define EVTSEL_EN (1U << 22)

#endif

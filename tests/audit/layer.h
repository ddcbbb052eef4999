/* What layer.c gives to layered.c. */
#ifndef LAYER_H
#define LAYER_H

void tool_open(void);
void tool_begin(void);
void tool_end(void);
void PAPI_kernel(const char *array);
void Tau_decay(const char *array);

#endif

/* The one command that brings back the methods that could not run. */
#ifndef REMEDY_H
#define REMEDY_H

#include "measure/session.h"

/* Adds "remedy" to the document, if there is one. */
void remedy_describe(json_t *document, const struct session *session);

#endif

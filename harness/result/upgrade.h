/* What earlier versions left out of their files. For this folder only. */
#ifndef UPGRADE_H
#define UPGRADE_H

#include <jansson.h>

/* Adds it to a document of any shape, so that the rest of the program knows only today's files. */
void upgrade_document(json_t *document);

#endif

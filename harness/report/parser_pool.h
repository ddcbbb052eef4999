/* Fast memory for Jansson's parser. With malloc, a third of the time to load a result goes into
 * allocating and freeing its small values. A pool hands them out in a row and takes them back all
 * at once. */
#ifndef REPORT_PARSER_POOL_H
#define REPORT_PARSER_POOL_H

/* Jansson's allocator is global: call these while only one thread runs. */
void parser_pool_install(void);
void parser_pool_remove(void);

/* Each thread opens a pool of its own. Without one, or beyond it, values come from malloc. */
void parser_pool_open(void);
void parser_pool_close(void);

/* What Jansson allocates between these must be released before the next begin, or the close. */
void parser_pool_begin(void);
void parser_pool_end(void);

#endif

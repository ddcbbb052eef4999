/* What sets a method apart, as bits of a mask. */
#ifndef TRAITS_H
#define TRAITS_H

enum method_trait {
    METHOD_NEEDS_PMU = 1,      /* it cannot run on software events */
    METHOD_READS_BARE = 2,     /* it takes PMC0 and the like */
    METHOD_STARTS_PROCESS = 4, /* to run the kernel, so it gets fewer repetitions */
    METHOD_IS_REFERENCE = 8,   /* the others are judged by it where there is no known answer */
    METHOD_HAS_NO_CALL = 16,   /* it counts a whole process, so there is nothing to time */
    METHOD_READS_MSRS = 32,    /* the stand-in cannot take their place */
    METHOD_IN_DROP_IN_MODE = 64,
    METHOD_BY_COUNTER = METHOD_NEEDS_PMU | METHOD_READS_BARE
};

#endif

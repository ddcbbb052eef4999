i386_ss.add(files(
  'instructions.c', 'memory.c',
  '../pmu/cache.c', '../pmu/counters.c', '../pmu/events.c', '../pmu/model.c', '../pmu/registers.c'))

# One non-recursive build; each folder brings its rules in a .am file.
#
# All that the program needs at run time is built into home/ and installed, in the same shape,
# into $(pkglibdir). The program finds its parts beside itself.

homedir = $(pkglibdir)

OWN_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/harness -I$(srcdir)
# Our papi.h comes first: a module may bring another.
AM_CPPFLAGS = $(OWN_CPPFLAGS) -Ihome/include $(PFM_CFLAGS)
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
# Valgrind 3.19 cannot read clang's DWARF 5.
AM_CFLAGS = -std=gnu11 -gdwarf-4 $(WARNINGS)
ARFLAGS = cr

home_PROGRAMS =
EXTRA_PROGRAMS =
noinst_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
check_LIBRARIES =
BUILT_SOURCES =
CLEANFILES =
TESTS =
EXTRA_DIST = compare docs examples tools .ci .clang-format .clang-tidy
dist_doc_DATA = README.md CHANGELOG.md LICENSE

# A folder adds its own targets to these.
ALL_LOCAL =
CLEAN_LOCAL =
INSTALL_LOCAL =
UNINSTALL_LOCAL =
BENCHMARKS = bench-calls bench-component bench-run

include papi_component.am
include fastpath/fastpath.am
include vpmu/vpmu.am
include harness/harness.am
include optional.am
include tests/tests.am
include bench/bench.am

all-local: $(ALL_LOCAL)
clean-local: $(CLEAN_LOCAL)
install-data-local: $(INSTALL_LOCAL)
uninstall-local: $(UNINSTALL_LOCAL)

# One after the other, even under -j: they measure.
.PHONY: bench
bench: all
	@for benchmark in $(BENCHMARKS); do $(MAKE) -s --no-print-directory $$benchmark || exit; done

distclean-local:
	rm -rf papi .compare.* set-up.log

NAME = rdpmc
include ../../Makefile_comp_tests.target

TESTS = rdpmc_basic rdpmc_events rdpmc_inline

rdpmc_tests: $(TESTS)

# The inline reader keeps its window in registers only when optimised.
%.o: %.c rdpmc_test.h ../papi_rdpmc.h
	$(CC) $(CFLAGS) $(OPTFLAGS) -O2 -D_GNU_SOURCE $(INCLUDE) -I.. -c -o $@ $<

$(TESTS): %: %.o $(UTILOBJS) $(PAPILIB)
	$(CC) $(CFLAGS) -o $@ $< $(UTILOBJS) $(PAPILIB) $(LDFLAGS) -pthread

clean:
	rm -f $(TESTS) *.o

NAME = rdpmc
include ../../Makefile_comp_tests.target

rdpmc_tests:

clean:

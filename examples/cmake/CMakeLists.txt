# A C++ program that finds papi-rdpmc through CMake.
#     eval "$(./compare env)"      # or: module load papi-rdpmc
#     cmake -S examples/cmake -B /tmp/example && cmake --build /tmp/example
#     ./compare exec -- /tmp/example/count_group
cmake_minimum_required(VERSION 3.16)
project(count_group CXX)

# The inline reader needs optimisation, and CMake's default has none.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(papi-rdpmc 1.0 REQUIRED)
add_executable(count_group count_group.cpp)
target_link_libraries(count_group PRIVATE papi-rdpmc::papi-rdpmc)

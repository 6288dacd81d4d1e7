# A project of its own, which uses an installed Weir:
#
#   cmake -S examples/embedding -B embedding-build -DCMAKE_PREFIX_PATH=PREFIX
#   cmake --build embedding-build && ctest --test-dir embedding-build --verbose
cmake_minimum_required(VERSION 3.20)
project(Embedding LANGUAGES C CXX)

find_package(Weir REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# Kernels compiled as the program runs, from C++ and from C.
add_executable(from_cpp from_cpp.cpp)
target_link_libraries(from_cpp PRIVATE Weir::weir)

add_executable(from_c from_c.c)
target_link_libraries(from_c PRIVATE Weir::weir)

# Such kernels run on the program's own OpenMP threads.
add_executable(shared_threads shared_threads.cpp)
target_link_libraries(shared_threads PRIVATE Weir::weir OpenMP::OpenMP_CXX)

# A kernel compiled with the program, which then needs nothing of Weir.
add_executable(ahead_of_time ahead_of_time.c)
weir_add_kernel(ahead_of_time smooth.py SCHEDULE smooth.schedule)

# A Fourier transform from C.
add_executable(spectrum spectrum.c)
target_link_libraries(spectrum PRIVATE Weir::weir)

enable_testing()
foreach(program from_cpp from_c shared_threads ahead_of_time spectrum)
  add_test(NAME ${program} COMMAND ${program})
endforeach()

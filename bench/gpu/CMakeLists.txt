find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weir_bench_gpu ${sources})
target_link_libraries(weir_bench_gpu PRIVATE weir_settings Weir::weir CLI11::CLI11 CUDA::cublas
                                             CUDA::cudart CUDA::cufft)
# They fill and compare gigabytes, whatever the build type.
set_source_files_properties(data.cpp irregular.cpp PROPERTIES COMPILE_OPTIONS -O2
                                                              SKIP_PRECOMPILE_HEADERS ON)

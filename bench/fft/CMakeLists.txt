find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weir_bench_fft ${sources} ../measure.cpp)
target_compile_options(weir_bench_fft PRIVATE -march=native -ffp-contract=fast)
# The peers that install_peers fetches are opened at run time, so this builds without them.
target_compile_definitions(weir_bench_fft PRIVATE WEIR_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
                                                  WEIR_BENCH="${PROJECT_SOURCE_DIR}/bench"
                                                  WEIR_PEERS="${PROJECT_SOURCE_DIR}/build/fft-peers")
target_link_libraries(weir_bench_fft PRIVATE weir_fft CLI11::CLI11 fftw3_omp fftw3f_omp fftw3l_omp
                                             PkgConfig::fftw Threads::Threads -l:libgomp.so.1
                                             ${CMAKE_DL_LIBS})

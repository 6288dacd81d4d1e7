find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weir_bench ${sources})
target_compile_options(weir_bench PRIVATE -march=native -ffp-contract=fast)
target_compile_definitions(weir_bench PRIVATE WEIR_EXAMPLES="${PROJECT_SOURCE_DIR}/examples"
                                              WEIR_BENCH="${CMAKE_CURRENT_SOURCE_DIR}"
                                              WEIR_PEERS="${PROJECT_SOURCE_DIR}/build/fft-peers")
target_link_libraries(weir_bench PRIVATE weir_settings Weir::weir PkgConfig::openblas Threads::Threads
                                         -l:libgomp.so.1 ${CMAKE_DL_LIBS})

# A call through the API is measured beside a direct call to the same kernel.
set(axpy ${CMAKE_CURRENT_BINARY_DIR}/axpy.cpp)
add_custom_command(OUTPUT ${axpy}
  COMMAND weir_command compile ${CMAKE_CURRENT_SOURCE_DIR}/kernels/axpy.py -o ${axpy}
  DEPENDS weir_command kernels/axpy.py)
target_sources(weir_bench PRIVATE ${axpy})

# libFuzzer drives the readers in the preset `fuzz`. Elsewhere they only replay files.
find_package(Boost REQUIRED CONFIG)
add_executable(weir_fuzz main.cpp mutator.cpp readers.cpp)
target_link_libraries(weir_fuzz PRIVATE weir_fft Boost::headers)
if(WEIR_FUZZ)
  target_compile_definitions(weir_fuzz PRIVATE WEIR_HAS_LIBFUZZER)
  target_link_options(weir_fuzz PRIVATE -fsanitize=fuzzer)
endif()

weir_python_test(fuzz_seeds IMPORTS numpy SCRIPT seeds_test.py)

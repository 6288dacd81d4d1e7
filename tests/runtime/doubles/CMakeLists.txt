# Stand-ins for the CUDA driver and the HIP runtime. Their tests are a program of their own, since
# a process that has opened one can no longer reach a real device.

add_library(weir_double_model OBJECT model.cpp)
target_link_libraries(weir_double_model PUBLIC weir_settings)
add_library(weir_doubles INTERFACE) # tells a test where they are

function(weir_double name file)
  add_library(weir_${name}_double MODULE ${name}.cpp)
  target_link_libraries(weir_${name}_double PRIVATE weir_double_model)
  target_link_options(weir_${name}_double PRIVATE LINKER:-soname,${file})
  set_target_properties(weir_${name}_double PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} PREFIX "" OUTPUT_NAME ${file} SUFFIX "")
  string(TOUPPER ${name} platform)
  target_compile_definitions(weir_doubles INTERFACE
    WEIR_${platform}_DOUBLE="$<TARGET_FILE:weir_${name}_double>")
  add_dependencies(weir_doubles weir_${name}_double)
endfunction()

weir_double(cuda libcuda.so.1)
weir_double(hip libamdhip64.so.7) # not 5, which is also where ROCm 5 has hiprtc

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(test_doubles ${sources})
target_link_libraries(test_doubles PRIVATE weir_test_support weir_driver weir_doubles)
if(WEIR_PRECOMPILE_HEADERS)
  target_precompile_headers(test_doubles PRIVATE ../../support/catch.hpp)
endif()
weir_test(doubles COMMAND test_doubles)

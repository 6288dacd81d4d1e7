# Each folder here is one test program, named for the source folder that it tests.
find_package(Python 3.9 COMPONENTS Interpreter)

# Tests spend their time in the libraries, and Catch2's macros are slow to optimise.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(weir_test_support STATIC ${support})
target_link_libraries(weir_test_support PUBLIC Catch2::Catch2 weir_frontend weir_transforms)

function(weir_test_folder name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  if(sources)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE weir_test_support ${ARGN})
    if(WEIR_PRECOMPILE_HEADERS)
      target_precompile_headers(test_${name} PRIVATE support/catch.hpp)
    endif()
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT WEIR_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
  endif()
endfunction()

weir_test_folder(ir)
weir_test_folder(frontend)
weir_test_folder(transforms)
weir_test_folder(runtime weir_runtime)
add_subdirectory(runtime/doubles)
weir_test_folder(codegen weir_driver)
weir_test_folder(driver weir_driver)
target_compile_definitions(test_driver PRIVATE WEIR_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
weir_test_folder(random weir_driver)

execute_process(COMMAND ${Python_EXECUTABLE} -c "import jsonschema"
                RESULT_VARIABLE no_jsonschema OUTPUT_QUIET ERROR_QUIET)
add_test(NAME schema COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/ir/schema_test.py
                             $<TARGET_FILE:weir_command>)
if(no_jsonschema)
  set_tests_properties(schema PROPERTIES DISABLED ON)
endif()
weir_test_folder(api weir)
add_subdirectory(tools)

execute_process(COMMAND ${Python_EXECUTABLE} -c "import numpy.strings" # new in NumPy 2
                RESULT_VARIABLE no_numpy_2 OUTPUT_QUIET ERROR_QUIET)
add_test(NAME against_numpy
         COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/numpy/test_against_numpy.py)
set(environment PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/tools WEIR_BUILD=${PROJECT_BINARY_DIR}
                WEIR_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
set_tests_properties(against_numpy PROPERTIES ENVIRONMENT "${environment}")
if(no_numpy_2)
  set_tests_properties(against_numpy PROPERTIES DISABLED ON)
endif()

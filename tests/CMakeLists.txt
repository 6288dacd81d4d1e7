# Each folder here is one test program, named for the source folder that it tests.
option(WEIR_ALLOW_SKIPS "Skip the tests whose tools are missing, rather than fail them" ON)
option(WEIR_FUZZ "Link the readers of users' files with libFuzzer" OFF)
find_package(Python 3.9 COMPONENTS Interpreter)

# Tests spend their time in the libraries, and Catch2's macros are slow to optimise.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(weir_test_support STATIC ${support})
target_link_libraries(weir_test_support PUBLIC Catch2::Catch2 weir_frontend weir_transforms)

set(examples_folder WEIR_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
set(environment
  PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/tools:${PROJECT_BINARY_DIR}/python
  WEIR_BUILD=${PROJECT_BINARY_DIR}
  WEIR_CMAKE=${CMAKE_COMMAND}
  WEIR_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)

# As add_test. A test that lacks a tool says which, and exits with 77.
function(weir_test name)
  add_test(NAME ${name} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  if(WEIR_ALLOW_SKIPS)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

function(weir_skipped_test name need)
  message(STATUS "The test ${name} cannot run: it needs ${need}.")
  weir_test(${name} COMMAND sh -c "echo 'Skipped: it needs ${need}' && exit 77")
endfunction()

# weir_python_test(NAME IMPORTS module SCRIPT file argument...)
function(weir_python_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" IMPORTS SCRIPT)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import ${test_IMPORTS}"
                  RESULT_VARIABLE is_missing OUTPUT_QUIET ERROR_QUIET)
  if(is_missing)
    weir_skipped_test(${name} "Python with ${test_IMPORTS}")
  else()
    weir_test(${name} COMMAND ${Python_EXECUTABLE} -B ${test_SCRIPT}
              WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
endfunction()

function(weir_test_folder name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE weir_test_support ${ARGN})
  if(WEIR_PRECOMPILE_HEADERS)
    target_precompile_headers(test_${name} PRIVATE support/catch.hpp)
  endif()
  weir_test(${name} COMMAND test_${name})
endfunction()

weir_test_folder(ir)
weir_test_folder(frontend)
weir_test_folder(transforms)
weir_test_folder(runtime weir_runtime)
weir_test_folder(codegen weir_driver)
weir_test_folder(driver weir_driver)
target_compile_definitions(test_driver PRIVATE ${examples_folder})
weir_test_folder(random weir_driver)
weir_test_folder(fft weir_fft)
weir_test_folder(api weir)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize) # a sanitizer has its own operator new
  set_source_files_properties(api/allocation_test.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
add_subdirectory(fuzz)
add_subdirectory(runtime/doubles)
add_subdirectory(toolkits)

weir_python_test(schema IMPORTS jsonschema SCRIPT ir/schema_test.py $<TARGET_FILE:weir_command>)
weir_python_test(against_numpy IMPORTS numpy.strings # new in NumPy 2
                 SCRIPT numpy/test_against_numpy.py)
weir_python_test(random_numpy IMPORTS numpy.strings SCRIPT numpy/test_random_programs.py)

if(TARGET weir_python)
  weir_python_test(python IMPORTS IPython,numba,pytest,scipy SCRIPT -m pytest -q python)
  weir_python_test(wheel IMPORTS auditwheel,numba,pytest,scikit_build_core SCRIPT -m pytest -q wheel)
else()
  weir_skipped_test(python "Python 3.11 with its headers, NumPy 2 and nanobind 3")
endif()

if(TARGET weir_python AND TARGET weir_mpi AND MPIEXEC_EXECUTABLE)
  add_library(count_traffic MODULE mpi/count_traffic.c)
  target_link_libraries(count_traffic PRIVATE MPI::MPI_C)
  weir_python_test(mpi IMPORTS mpi4py,pytest,scipy SCRIPT mpi/mpi_test.py)
  set_property(TEST mpi APPEND PROPERTY ENVIRONMENT WEIR_MPIEXEC=${MPIEXEC_EXECUTABLE})
else()
  weir_skipped_test(mpi "MPI and the Python package")
endif()

weir_python_test(compatibility IMPORTS numpy SCRIPT compatibility/version_1_test.py)
set_property(TEST compatibility APPEND PROPERTY ENVIRONMENT WEIR_MPIEXEC=${MPIEXEC_EXECUTABLE})

weir_python_test(pictures IMPORTS numpy SCRIPT viewer/pictures_test.py)
weir_python_test(page IMPORTS numpy,selenium SCRIPT viewer/page_test.py)
weir_python_test(large_graph IMPORTS numpy,selenium SCRIPT viewer/large_graph_test.py)

# The command and the installed package, tested from outside. Each file is one test.
file(GLOB scripts CONFIGURE_DEPENDS tools/*_test.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/(.*)_test.py" "\\1" name ${script})
  weir_python_test(${name} IMPORTS numpy SCRIPT ${script})
endforeach()

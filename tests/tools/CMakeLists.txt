# The command and the installed package, tested from outside. Each file is one test.
execute_process(COMMAND ${Python_EXECUTABLE} -c "import numpy" RESULT_VARIABLE no_numpy ERROR_QUIET)
if(NOT Python_FOUND OR no_numpy)
  message(STATUS "No tests of the command: they need Python with NumPy.")
  return()
endif()

set(environment
  WEIR_BUILD=${PROJECT_BINARY_DIR}
  WEIR_CMAKE=${CMAKE_COMMAND}
  WEIR_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM stem)
  string(REGEX REPLACE "_test$" "" name ${stem})
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B ${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()

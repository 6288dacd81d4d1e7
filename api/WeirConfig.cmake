# find_package(Weir) gives the libraries Weir::weir, Weir::fftw3 and Weir::mpi_fortran, the command
# Weir::command, and this function.
#
#   weir_add_kernel(<target> <file> [ENTRY <function>] [NAME <exported name>]
#                   [SCHEDULE auto|none|<path>] [SIZES N=64...] [ARCH <arch>] [UNCHECKED])
#
# It compiles a kernel or a graph into the target, which is made as a static library if it does not
# exist. The target can then include <name>.h, named after NAME, else ENTRY, else the file.

include("${CMAKE_CURRENT_LIST_DIR}/WeirTargets.cmake")

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# The -march that Weir makes its code for, which even an older compiler knows.
function(_weir_instruction_set arch result)
  get_target_property(command Weir::command LOCATION)
  execute_process(COMMAND "${command}" info --arch "${arch}"
    OUTPUT_VARIABLE info ERROR_VARIABLE error)
  if(NOT info MATCHES "\n +arch +([^\n]+)")
    message(FATAL_ERROR "weir_add_kernel: ${error}")
  endif()
  set(${result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
endfunction()

function(weir_add_kernel target file)
  cmake_parse_arguments(PARSE_ARGV 2 arg UNCHECKED "ENTRY;NAME;SCHEDULE;ARCH" SIZES)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "weir_add_kernel: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "weir_add_kernel: kernels are C++, so add CXX to the project's languages")
  endif()
  if(NOT DEFINED arg_ARCH)
    set(arg_ARCH native)
  endif()
  _weir_instruction_set("${arg_ARCH}" march)

  cmake_path(ABSOLUTE_PATH file)
  cmake_path(GET file STEM stem)
  set(inputs "${file}")
  set(options --arch "${arg_ARCH}")
  if(DEFINED arg_ENTRY)
    set(stem "${arg_ENTRY}")
    string(APPEND file ":${arg_ENTRY}")
  endif()
  if(DEFINED arg_NAME)
    set(stem "${arg_NAME}")
    list(APPEND options --name "${arg_NAME}")
  endif()
  if(DEFINED arg_SCHEDULE)
    if(NOT arg_SCHEDULE MATCHES "^(auto|none)$")
      cmake_path(ABSOLUTE_PATH arg_SCHEDULE)
      list(APPEND inputs "${arg_SCHEDULE}")
    endif()
    list(APPEND options --schedule "${arg_SCHEDULE}")
  endif()
  foreach(size IN LISTS arg_SIZES)
    list(APPEND options -D "${size}")
  endforeach()
  if(arg_UNCHECKED)
    list(APPEND options --unchecked)
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/weir_kernels/${target}")
  set(code "${folder}/${stem}.cpp")
  add_custom_command(OUTPUT "${code}" "${folder}/${stem}.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND Weir::command compile "${file}" -o "${code}" ${options}
    DEPENDS ${inputs} Weir::command
    COMMENT "Compiling the Weir kernel ${stem}"
    VERBATIM)

  if(NOT TARGET ${target})
    add_library(${target} STATIC)
  endif()
  # The target may belong to another directory, which does not see the rule above.
  string(MAKE_C_IDENTIFIER "${target}_weir_${stem}" generator)
  add_custom_target(${generator} DEPENDS "${code}")
  add_dependencies(${target} ${generator})
  target_sources(${target} PRIVATE "${code}")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")

  # Properties, unlike target_link_libraries, suit a target that uses either of its signatures.
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  separate_arguments(openmp NATIVE_COMMAND "${OpenMP_CXX_FLAGS}")
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    set_property(TARGET ${target} APPEND PROPERTY ${property} ${OpenMP_CXX_LIBRARIES})
  endforeach()
  set_property(SOURCE "${code}" TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS
    ${openmp} -O2 -march=${march} -ffp-contract=fast -fno-math-errno -fno-trapping-math
    -fno-strict-aliasing)
endfunction()

cmake_policy(POP)

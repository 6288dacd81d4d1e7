cmake_minimum_required(VERSION 3.25)
project(Weir VERSION 0.1.0 LANGUAGES C CXX)

option(WEIR_JIT "Compile kernels in process, if LLVM 19 and Clang 19 are found" ON)
option(WEIR_PRECOMPILE_HEADERS "Precompile the standard headers, for a faster first build" OFF)
option(BUILD_TESTING "Build the tests, if Catch2 is found" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(isl REQUIRED IMPORTED_TARGET isl)

include(GNUInstallDirs)
include(cmake/Folder.cmake)

foreach(folder ir frontend transforms codegen runtime driver fft api tools)
  add_subdirectory(${folder})
endforeach()

# After the command, which the package holds.
add_subdirectory(api/python)

if(BUILD_TESTING)
  find_package(Catch2 QUIET)
  if(Catch2_FOUND)
    enable_testing()
    add_subdirectory(tests)
  else()
    message(STATUS "No tests: they need Catch2.")
  endif()
endif()

pkg_check_modules(openblas QUIET IMPORTED_TARGET openblas)
if(openblas_FOUND)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()

pkg_check_modules(fftw QUIET IMPORTED_TARGET fftw3 fftw3f fftw3l)
if(fftw_FOUND)
  add_subdirectory(bench/fft EXCLUDE_FROM_ALL)
endif()

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublas AND TARGET CUDA::cufft)
  add_subdirectory(bench/gpu EXCLUDE_FROM_ALL)
endif()

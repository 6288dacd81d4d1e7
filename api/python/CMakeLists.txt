# The Python package. The target weir_python lays it out in python/weir as a wheel has it.
if(SKBUILD)
  set(need REQUIRED)
else()
  set(need QUIET)
endif()

find_package(Python 3.11 ${need} COMPONENTS Interpreter Development.Module NumPy)
if(Python_FOUND AND Python_NumPy_VERSION VERSION_GREATER_EQUAL 2)
  find_package(nanobind 3 CONFIG ${need} HINTS ${Python_SITELIB}/nanobind/cmake)
endif()
if(NOT nanobind_FOUND)
  message(STATUS "No Python package: it needs Python 3.11 with its headers, NumPy 2 and nanobind 3.")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/weir)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(weir_python NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN weir ${sources})
target_link_libraries(weir_python PRIVATE weir_api weir_fft weir_viewer Python::NumPy)
# Debian's python3-numpy puts the headers of NumPy 1 among Python's own.
target_include_directories(weir_python SYSTEM BEFORE PRIVATE ${Python_NumPy_INCLUDE_DIRS})
target_compile_definitions(weir_python PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_link_options(weir_python PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(weir_python PROPERTIES
  OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY ${package}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS weir/*.py weir/*.pyi weir/py.typed)
foreach(path IN LISTS modules CMAKE_LIBRARY_OUTPUT_DIRECTORY)
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
endforeach()

if(NOT SKBUILD)
  return()
endif()

install(FILES _weir_command.py DESTINATION . COMPONENT python)
install(FILES ${modules} DESTINATION weir COMPONENT python)
install(TARGETS weir_python DESTINATION weir COMPONENT python)
install(TARGETS weir_command DESTINATION weir/bin COMPONENT python)
if(TARGET weir_clang)
  install(TARGETS weir_clang weir_orc DESTINATION weir/lib/weir COMPONENT python)
endif()

if(TARGET weir_mpi)
  install(TARGETS weir_mpi DESTINATION weir/lib/weir COMPONENT python)
endif()

# A machine that has no compiler often has no OpenMP runtime either. Kernels fall back on this one.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libgomp.so
                OUTPUT_VARIABLE libgomp OUTPUT_STRIP_TRAILING_WHITESPACE)
file(REAL_PATH ${libgomp} libgomp)
install(FILES ${libgomp} DESTINATION weir/lib/weir RENAME libgomp.so.1 COMPONENT python)

set(licences ${SKBUILD_METADATA_DIR}/licenses)
weir_install_notices(${licences} python libgmp10 libgomp1 libisl-dev libutf8proc-dev libxxhash-dev libzstd-dev)
file(GLOB nanobind_licence ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${nanobind_licence} DESTINATION ${licences}/nanobind COMPONENT python)
# nanobind holds robin-map, whose licence comes only as the comment that opens its headers.
file(READ ${nanobind_DIR}/../ext/robin_map/include/tsl/robin_map.h header)
string(REGEX REPLACE "\\*/.*" "*/\n" notice "${header}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/robin-map/LICENSE "${notice}")
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/robin-map DESTINATION ${licences} COMPONENT python)

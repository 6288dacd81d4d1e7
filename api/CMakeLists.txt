# libweir, its headers, and the CMake package.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_api OBJECT ${sources})
target_include_directories(weir_api PUBLIC include)
target_compile_definitions(weir_api PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(weir_api PUBLIC weir_fft)

# Every release serves the programs of all earlier ones, so this never changes.
set(abi_version 0)

add_library(weir SHARED)
add_library(Weir::weir ALIAS weir)
target_link_libraries(weir PRIVATE weir_api)
target_include_directories(weir PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(weir PUBLIC cxx_std_20)
target_link_options(weir PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic)
set_target_properties(weir PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${abi_version}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# A compiled Fortran module suits only one compiler, so its users compile it.
add_library(weir_mpi_fortran INTERFACE)
add_library(Weir::mpi_fortran ALIAS weir_mpi_fortran)
target_link_libraries(weir_mpi_fortran INTERFACE weir)
target_sources(weir_mpi_fortran INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include/weir/weir_mpi.f90>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/weir/weir_mpi.f90>)
set_target_properties(weir_mpi_fortran PROPERTIES EXPORT_NAME mpi_fortran)

install(TARGETS weir weir_mpi_fortran EXPORT WeirTargets)
install(DIRECTORY include/ TYPE INCLUDE)

add_subdirectory(fftw)

# The package works from the build tree too.
include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR})
set(installed_package ${CMAKE_INSTALL_LIBDIR}/cmake/Weir)
configure_file(WeirConfig.cmake ${package}/WeirConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/WeirConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
export(EXPORT WeirTargets NAMESPACE Weir:: FILE ${package}/WeirTargets.cmake)
install(EXPORT WeirTargets NAMESPACE Weir:: DESTINATION ${installed_package})
install(FILES ${package}/WeirConfig.cmake ${package}/WeirConfigVersion.cmake
  DESTINATION ${installed_package})

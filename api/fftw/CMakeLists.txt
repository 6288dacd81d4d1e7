# libweir_fftw3. Its entry points are compiled once for each precision.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(weir_fftw3 SHARED ${sources})
add_library(Weir::fftw3 ALIAS weir_fftw3)

foreach(bits 32 64)
  add_library(weir_fftw3_${bits} OBJECT entries/c.cpp entries/fortran.cpp)
  target_compile_definitions(weir_fftw3_${bits} PRIVATE WEIR_FFTW_BITS=${bits})
  target_link_libraries(weir_fftw3_${bits} PRIVATE weir_settings)
  target_link_libraries(weir_fftw3 PRIVATE weir_fftw3_${bits})
endforeach()

target_link_libraries(weir_fftw3 PRIVATE weir_fft)
target_link_options(weir_fftw3 PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic)
set_target_properties(weir_fftw3 PROPERTIES
  EXPORT_NAME fftw3
  VERSION ${PROJECT_VERSION}
  SOVERSION ${abi_version}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS weir_fftw3 EXPORT WeirTargets)

# The manual beside the binaries, and a Debian package of both: `cpack --config build/CPackConfig.cmake`.
set(manual ${CMAKE_INSTALL_DATAROOTDIR}/doc/weir)
install(FILES README.md CONTRIBUTING.md DESTINATION ${manual})
install(DIRECTORY docs examples DESTINATION ${manual} PATTERN __pycache__ EXCLUDE)
weir_install_notices(${manual}/licenses Unspecified)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME weir)
set(CPACK_PACKAGE_CONTACT "The Weir developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "data-centric compiler from NumPy to OpenMP, CUDA and HIP")
set(CPACK_PACKAGE_DESCRIPTION
  "The weir command, the C, C++ and Fortran interfaces, and the FFT library with FFTW's interface.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/deb)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is opened or started at run time, and so is not found by its links.
set(CPACK_DEBIAN_PACKAGE_DEPENDS libgomp1)
if(NOT TARGET weir_clang)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", g++")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, graphviz")
include(CPack)

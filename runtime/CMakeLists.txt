find_package(Threads REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
set(Boost_USE_STATIC_LIBS ON) # the binaries then need no Boost where they run
find_package(Boost REQUIRED CONFIG COMPONENTS context)

weir_folder(runtime USES weir_ir EXCEPT plugins)
target_link_libraries(weir_runtime PRIVATE Boost::context PkgConfig::xxhash Threads::Threads ${CMAKE_DL_LIBS})
# The cache tells one build of Weir from another by this hash.
target_link_options(weir_runtime INTERFACE LINKER:--build-id=sha1)

file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(weir_runtime PRIVATE WEIR_LIB_FROM_BIN="${lib_from_bin}")

add_custom_target(weir_plugins)
add_dependencies(weir_runtime weir_plugins)
add_subdirectory(plugins)

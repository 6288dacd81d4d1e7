find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(weir_command ${sources})
set_target_properties(weir_command PROPERTIES OUTPUT_NAME weir EXPORT_NAME command)
target_compile_definitions(weir_command PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_link_libraries(weir_command PRIVATE weir_fft weir_viewer CLI11::CLI11)
install(TARGETS weir_command EXPORT WeirTargets)

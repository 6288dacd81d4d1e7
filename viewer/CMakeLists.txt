weir_folder(viewer USES weir_driver)
target_link_libraries(weir_viewer PRIVATE nlohmann_json::nlohmann_json PkgConfig::utf8proc)

file(GLOB page CONFIGURE_DEPENDS page/*)
add_custom_command(
  OUTPUT page_template.cpp
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
  DEPENDS ${page})
target_sources(weir_viewer PRIVATE page_template.cpp)

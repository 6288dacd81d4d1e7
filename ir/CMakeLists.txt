weir_folder(ir)
target_link_libraries(weir_ir PRIVATE PkgConfig::isl nlohmann_json::nlohmann_json)

pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
target_link_libraries(weir_ir PRIVATE PkgConfig::utf8proc)

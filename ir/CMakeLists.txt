weir_folder(ir)
target_link_libraries(weir_ir PRIVATE PkgConfig::isl nlohmann_json::nlohmann_json)

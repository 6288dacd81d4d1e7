weir_folder(codegen USES weir_ir)
target_link_libraries(weir_codegen PRIVATE PkgConfig::utf8proc)

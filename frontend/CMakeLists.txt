weir_folder(frontend USES weir_ir)

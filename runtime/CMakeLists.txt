weir_folder(runtime USES weir_ir)

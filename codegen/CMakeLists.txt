weir_folder(codegen USES weir_ir)

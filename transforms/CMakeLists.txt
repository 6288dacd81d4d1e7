weir_folder(transforms USES weir_ir)

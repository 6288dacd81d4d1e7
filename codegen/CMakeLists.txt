weir_folder(codegen USES weir_ir ${CMAKE_DL_LIBS})

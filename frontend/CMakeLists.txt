weir_folder(frontend USES weir_ir)

# The prelude's Python files become string literals.
set(prelude ${CMAKE_CURRENT_SOURCE_DIR}/library/prelude)
file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE ${prelude} ${prelude}/*.py)
set(files "")
foreach(path IN LISTS paths)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${prelude}/${path})
  file(READ ${prelude}/${path} text)
  string(APPEND files "{\"${path}\", R\"python(${text})python\"},\n")
endforeach()
configure_file(library/prelude_files.cpp.in prelude_files.cpp @ONLY)
target_sources(weir_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/prelude_files.cpp)

# What the core loads when it first needs it, and so does not link.

function(weir_plugin name)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  add_library(weir_${name} MODULE ${name}.cpp)
  target_link_libraries(weir_${name} PRIVATE weir_settings ${ARGN})
  target_link_options(weir_${name} PRIVATE
    LINKER:--version-script=${exports},--gc-sections,--as-needed,--strip-all,-z,defs)
  if(CMAKE_CXX_FLAGS MATCHES -fsanitize) # what they wrap has no instruments either
    target_compile_options(weir_${name} PRIVATE -fno-sanitize=all)
    target_link_options(weir_${name} PRIVATE -fno-sanitize=all)
  endif()
  set_target_properties(weir_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/weir LINK_DEPENDS ${exports})
  install(TARGETS weir_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/weir)
  add_dependencies(weir_plugins weir_${name})
endfunction()

if(MPI_FOUND)
  weir_plugin(mpi MPI::MPI_C)
  target_compile_definitions(weir_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  set_target_properties(weir_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  target_compile_definitions(weir_runtime PRIVATE WEIR_HAS_MPI)
else()
  message(STATUS "No distributed transforms: they need MPI 3.")
endif()

if(NOT WEIR_JIT)
  return()
endif()

# The JIT: Clang and ORC, each in a plugin with its own static, hidden LLVM. Debian's shared LLVM
# takes three times as long to load, and cannot share a process with another.

find_package(LLVM 19.1 CONFIG QUIET HINTS /usr/lib/llvm-19)

function(weir_llvm_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" "" "ARCHIVES;COMPONENTS")
  llvm_map_components_to_libnames(llvm ${plugin_COMPONENTS})
  weir_plugin(${name} ${plugin_ARCHIVES} ${llvm})
  target_include_directories(weir_${name} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  # The work is done in LLVM's libraries, and optimising its headers takes long.
  target_compile_options(weir_${name} PRIVATE -O0 -fno-exceptions -fno-rtti)
  target_compile_definitions(weir_${name} PRIVATE $<$<NOT:$<BOOL:${LLVM_ENABLE_ASSERTIONS}>>:NDEBUG>)
endfunction()

if(NOT LLVM_FOUND OR NOT EXISTS ${LLVM_LIBRARY_DIR}/libclangCodeGen.a
   OR (LLVM_ENABLE_ZLIB AND NOT ZLIB_FOUND) OR (LLVM_ENABLE_ZSTD AND NOT zstd_FOUND))
  message(STATUS "No JIT: it needs LLVM 19, Clang 19, zlib and zstd. The system's compiler serves.")
  return()
endif()

# Clang's own CMake targets would bring in the shared LLVM, and this one Polly: see clang.cpp.
set(clang CodeGen Frontend Driver Parse Serialization Sema Analysis ASTMatchers AST APINotes Edit
  Lex Support Basic)
list(TRANSFORM clang REPLACE .+ "${LLVM_LIBRARY_DIR}/libclang\\0.a")
set_property(TARGET LLVMExtensions PROPERTY INTERFACE_LINK_LIBRARIES LLVMSupport)

weir_llvm_plugin(clang ARCHIVES ${clang} COMPONENTS native passes lto coverage option windowsdriver
  frontenddriver frontendhlsl frontendoffloading frontendopenmp)
weir_llvm_plugin(orc COMPONENTS orcjit)
target_compile_definitions(weir_runtime PRIVATE WEIR_LLVM_VERSION="${LLVM_VERSION}")

find_package(Boost REQUIRED CONFIG)

weir_folder(fft USES weir_driver EXCEPT generator)
target_link_libraries(weir_fft PRIVATE Boost::headers)

# The passes that an estimated plan chains are generated and compiled here, for each instruction set.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(usual_archs x86-64 x86-64-v3 x86-64-v4)
  set(keep_order $<$<CXX_COMPILER_ID:Clang>:-mllvm=-enable-misched=false>) # as in the JIT
else()
  set(usual_archs armv8-a)
endif()
set(WEIR_FFT_ARCHS "${usual_archs}" CACHE STRING "The instruction sets that get precompiled FFT passes")

file(GLOB sources CONFIGURE_DEPENDS generator/*.cpp)
add_executable(weir_fft_generator ${sources})
target_link_libraries(weir_fft_generator PRIVATE weir_transforms weir_codegen weir_runtime)

foreach(arch IN LISTS WEIR_FFT_ARCHS)
  string(MAKE_C_IDENTIFIER ${arch} tag)
  string(TOUPPER ${tag} macro)
  target_compile_definitions(weir_fft PRIVATE WEIR_ROUTINES_${macro})
  foreach(precision float32 float64)
    set(name weir_routines_${tag}_${precision})
    add_custom_command(OUTPUT ${name}.cpp
      COMMAND weir_fft_generator ${arch} ${precision} ${name} ${name}.cpp
      DEPENDS weir_fft_generator)
    set_source_files_properties(${name}.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
      COMPILE_OPTIONS "-O2;-w;-march=${arch};-ffp-contract=fast;-fno-math-errno;-fno-trapping-math;${keep_order}")
    target_sources(weir_fft PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  endforeach()
endforeach()

# Each source folder is one target, made of the .cpp files in it.

add_library(weir_settings INTERFACE)
target_include_directories(weir_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(weir_settings INTERFACE -Wall -Wextra -Wshadow)
target_link_libraries(weir_settings INTERFACE fmt::fmt)

if(WEIR_PRECOMPILE_HEADERS)
  foreach(header algorithm complex filesystem functional map memory optional set span string
                 unordered_map variant vector fmt/format.h fmt/ranges.h)
    target_precompile_headers(weir_settings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endif()

# weir_folder(NAME USES target... EXCEPT subfolder) makes the static library weir_NAME from the
# current folder.
function(weir_folder name)
  cmake_parse_arguments(PARSE_ARGV 1 folder "" EXCEPT USES)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(folder_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/${name}/${folder_EXCEPT}/[^/]*$")
  endif()
  add_library(weir_${name} STATIC ${sources})
  target_link_libraries(weir_${name} PUBLIC weir_settings ${folder_USES})
endfunction()

# weir_check_layers(folder...) runs Layers.cmake before anything in those folders is compiled.
function(weir_check_layers)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Layers.cmake)
  list(TRANSFORM ARGN APPEND /*.?pp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
  add_custom_command(OUTPUT layers.checked
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch layers.checked
    DEPENDS ${files} ${script}
    COMMENT "Checking what each folder includes"
    VERBATIM)
  add_custom_target(weir_layers DEPENDS layers.checked)
  add_dependencies(weir_ir weir_layers)
endfunction()

# Weir against the CUDA and ROCm toolkits themselves. None of this needs a GPU.

add_executable(test_toolkits kernels_test.cpp resources.cpp)
target_link_libraries(test_toolkits PRIVATE weir_test_support weir_driver nlohmann_json::nlohmann_json)
target_compile_definitions(test_toolkits PRIVATE ${examples_folder})
foreach(compiler nvrtc hiprtc)
  weir_test(${compiler} COMMAND test_toolkits [${compiler}])
endforeach()

foreach(compiler nvcc hipcc)
  weir_python_test(${compiler} IMPORTS numpy SCRIPT files_test.py ${compiler})
endforeach()

# The doubles serve as libraries to look the entries up in.
function(weir_header_test platform header)
  find_path(WEIR_${platform}_INCLUDE ${header} ${ARGN} PATH_SUFFIXES include)
  if(NOT WEIR_${platform}_INCLUDE)
    weir_skipped_test(${platform}_header "<${header}>")
    return()
  endif()
  add_executable(test_${platform}_header ${platform}_header_test.cpp)
  target_include_directories(test_${platform}_header SYSTEM PRIVATE ${WEIR_${platform}_INCLUDE})
  target_link_libraries(test_${platform}_header PRIVATE weir_test_support weir_runtime weir_doubles)
  weir_test(${platform}_header COMMAND test_${platform}_header)
endfunction()

weir_header_test(cuda cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda)
weir_header_test(hip hip/hip_runtime_api.h HINTS ENV ROCM_PATH PATHS /opt/rocm)

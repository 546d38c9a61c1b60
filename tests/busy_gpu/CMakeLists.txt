if(NOT FARGLASS_CUDA)
  return()
endif()

# With BUILD/busy_gpu on LD_LIBRARY_PATH, the server takes these for the driver's libraries.
add_library(busy_gpu SHARED stand_in.c unsupported.c)
target_include_directories(busy_gpu PRIVATE ${PROJECT_SOURCE_DIR}/server)
target_include_directories(busy_gpu SYSTEM PRIVATE ${CUDA_INCLUDE})
set_target_properties(busy_gpu PROPERTIES OUTPUT_NAME cuda)

add_library(busy_gpu_nvml SHARED nvml.c)
set_target_properties(busy_gpu_nvml PROPERTIES OUTPUT_NAME nvidia-ml)

set_target_properties(busy_gpu busy_gpu_nvml PROPERTIES SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/busy_gpu)

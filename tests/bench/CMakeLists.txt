# Each bench_NAME.c is a program of its own. The other C files here are shared by all of them.
file(GLOB benchmarks CONFIGURE_DEPENDS bench_*.c)
file(GLOB shared CONFIGURE_DEPENDS *.c)
list(FILTER shared EXCLUDE REGEX "/bench_[^/]*$")

# nvJPEG is opened at run time, so its header is all that the build needs.
if(FARGLASS_CUDA)
  find_path(NVJPEG_INCLUDE nvjpeg.h HINTS ${CUDA_INCLUDE})
endif()
if(FARGLASS_CUDA AND NVJPEG_INCLUDE)
  include_directories(SYSTEM ${NVJPEG_INCLUDE})
  add_compile_definitions(HAS_NVJPEG=1)
else()
  list(FILTER shared EXCLUDE REGEX "/nvjpeg_peer\\.c$")
endif()

add_library(benchmark_support STATIC ${shared})
target_link_libraries(benchmark_support PUBLIC server)

foreach(source ${benchmarks})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE benchmark_support)
endforeach()
target_link_libraries(bench_publish PRIVATE farglass::farglass)

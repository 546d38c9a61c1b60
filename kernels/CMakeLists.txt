# Each .c file here is compiled twice: as C for the CPU back end, and as CUDA. A .cu file is for
# the GPU alone, and a *_cpu.c file for the CPU alone.
file(GLOB_RECURSE cpu_sources CONFIGURE_DEPENDS *.c)
add_library(kernels STATIC ${cpu_sources})
target_include_directories(kernels PUBLIC ${PROJECT_SOURCE_DIR})
# Optimising these takes most of a build's time, and five times as long under a sanitizer.
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug AND NOT FARGLASS_SANITIZE)
  target_compile_options(kernels PRIVATE -O3)
endif()
# GCC vectorises clamps and square roots only when they need not set errno or trap.
target_compile_options(kernels PRIVATE -fno-math-errno -fno-trapping-math)
# With no fused multiply-adds on either side, the filters give the same bits on both back ends.
target_compile_options(kernels PRIVATE -ffp-contract=off)
target_link_libraries(kernels PUBLIC m)

if(FARGLASS_CUDA)
  file(GLOB_RECURSE gpu_sources CONFIGURE_DEPENDS *.c *.cu)
  list(FILTER gpu_sources EXCLUDE REGEX "_cpu\\.c$")
  # Line numbers serve compute-sanitizer and profilers, and a wheel is stripped.
  if(NOT FARGLASS_WHEEL)
    set(line_info -lineinfo)
  endif()
  foreach(source ${gpu_sources})
    get_filename_component(name ${source} NAME_WE)
    set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
    set(fuses true)
    if(source MATCHES "/kernels/filters/")
      set(fuses false)
    endif()
    add_custom_command(
      OUTPUT ${fatbin}
      COMMAND ${NVCC_COMMAND} -x cu -fatbin --no-compress ${line_info} -fmad=${fuses}
              -Werror all-warnings ${CUDA_TARGETS}
              -I${PROJECT_SOURCE_DIR} -MD -MF ${fatbin}.d -o ${fatbin} ${source}
      DEPENDS ${source}
      DEPFILE ${fatbin}.d
      COMMENT "Compiling ${name} for CUDA")
    list(APPEND fatbins ${fatbin})
  endforeach()
endif()
add_custom_target(fatbins DEPENDS ${fatbins})
set(FATBINS ${fatbins} PARENT_SCOPE)

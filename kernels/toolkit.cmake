# Finds a CUDA toolkit that works. Sets FARGLASS_CUDA to ON or OFF and, if it is on, NVCC_COMMAND,
# CUDA_INCLUDE and CUDA_TARGETS, which holds nvcc's flags for the GPUs.
set(FARGLASS_CUDA AUTO CACHE STRING "Build the CUDA back end: ON, OFF, or AUTO for where nvcc works")
set(FARGLASS_CUDA_ARCHS "$ENV{FARGLASS_CUDA_ARCHS}" CACHE STRING
    "GPUs that get machine code, such as 80;90. By default, each family that nvcc knows")
set(FARGLASS_CUDA_HOST_COMPILER "$ENV{CUDAHOSTCXX}" CACHE STRING
    "The C++ compiler for nvcc. By default, the first that it accepts")

# Sets `command` to nvcc with a host compiler that it accepts. If there is none, sets `refusal` to
# what it said of the first. Each nvcc refuses compilers that are newer than itself.
function(choose_host_compiler command refusal)
  set(compilers ${FARGLASS_CUDA_HOST_COMPILER})
  if(NOT compilers)
    set(compilers default)
    foreach(version RANGE 20 8 -1)
      list(APPEND compilers g++-${version} /opt/rh/gcc-toolset-${version}/root/usr/bin/g++)
    endforeach()
    list(APPEND compilers /usr/bin/g++ clang++)
  endif()
  set(trial ${PROJECT_BINARY_DIR}/CMakeFiles/nvcc_trial)
  file(WRITE ${trial}.cu "#include <math.h>\n__global__ void trial(float *x) { *x = sinf(*x); }\n")
  foreach(compiler ${compilers})
    set(candidate ${NVCC} -ccbin=${compiler})
    if(compiler STREQUAL default)
      set(candidate ${NVCC})
    endif()
    execute_process(COMMAND ${candidate} -ptx -arch=compute_75 -o ${trial}.ptx ${trial}.cu
                    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(status EQUAL 0)
      set(${command} ${candidate} PARENT_SCOPE)
      return()
    elseif(NOT DEFINED first_output)
      set(first_output "${output}")
    endif()
  endforeach()
  set(${refusal} "${first_output}" PARENT_SCOPE)
endfunction()

# Machine code runs on the later cards of its family too: that for 8.0 on 8.6 and 8.9. Any other
# card compiles the PTX, which takes a driver as new as the toolkit.
function(choose_targets result)
  set(archs ${FARGLASS_CUDA_ARCHS})
  if(NOT archs)
    execute_process(COMMAND ${NVCC} --list-gpu-code OUTPUT_VARIABLE known COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "[0-9]+" archs "${known}")
    list(FILTER archs INCLUDE REGEX "^(75|[89]0|[1-9][0-9]0)$")
    list(REMOVE_ITEM archs 110) # Jetson Thor, which has no x86 host
  endif()
  message(STATUS "CUDA: machine code for ${archs}")
  list(TRANSFORM archs REPLACE "(.+)" "-gencode=arch=compute_\\1,code=sm_\\1")
  set(${result} -gencode=arch=compute_75,code=compute_75 ${archs} PARENT_SCOPE)
endfunction()

if(NOT FARGLASS_CUDA)
  return()
endif()
find_program(NVCC nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
set(problem "nvcc was not found. Install CUDA 12 or 13, or name its folder in CUDA_HOME.")
if(NVCC)
  choose_host_compiler(NVCC_COMMAND refusal)
  string(CONCAT problem "${NVCC} works with no C++ compiler here. Install a g++ that it supports, "
         "or name one with -DFARGLASS_CUDA_HOST_COMPILER=PATH. It said:\n${refusal}")
endif()

if(NVCC_COMMAND)
  list(JOIN NVCC_COMMAND " " shown)
  message(STATUS "CUDA: ${shown}")
  choose_targets(CUDA_TARGETS)
  get_filename_component(cuda_bin ${NVCC} DIRECTORY)
  find_path(CUDA_INCLUDE cuda.h HINTS ${cuda_bin}/.. REQUIRED
            PATH_SUFFIXES include targets/x86_64-linux/include)
  set(FARGLASS_CUDA ON)
  return()
elseif(NOT FARGLASS_CUDA STREQUAL AUTO)
  message(FATAL_ERROR "${problem}")
elseif(NVCC)
  message(WARNING "BUILDING WITHOUT CUDA, so Farglass will use no GPU.\n${problem}")
else()
  message(STATUS "Building without CUDA: ${problem}")
endif()
set(FARGLASS_CUDA OFF)

cmake_minimum_required(VERSION 3.22)
project(farglass VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "see and steer what a remote GPU computes, live in a browser")

option(FARGLASS_TESTS "Build the unit tests and benchmarks" OFF)
option(FARGLASS_WHEEL "Install into the folder of the Python package" OFF)
option(FARGLASS_WERROR "Treat warnings as errors" OFF)
set(FARGLASS_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla -Wno-missing-field-initializers
                    $<$<BOOL:${FARGLASS_WERROR}>:-Werror>)
if(FARGLASS_SANITIZE)
  add_compile_options(-fsanitize=${FARGLASS_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FARGLASS_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
if(FARGLASS_WHEEL)
  set(CMAKE_INSTALL_LIBDIR lib)
endif()
include(GNUInstallDirs)
include(kernels/toolkit.cmake)

add_subdirectory(kernels)
add_subdirectory(server)
add_subdirectory(proto/publisher)
if(FARGLASS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

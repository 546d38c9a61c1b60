pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
                  epoxy jansson libwebsockets>=4.1 libturbojpeg libjpeg libpng libtiff-4 libexif
                  libdeflate openh264 muparser)

# An old glslang is static, and only pkg-config knows its parts. A new one has no .pc file.
pkg_check_modules(GLSLANG QUIET glslang)
if(NOT GLSLANG_FOUND)
  find_library(GLSLANG_LIBRARY glslang REQUIRED)
  set(GLSLANG_LINK_LIBRARIES ${GLSLANG_LIBRARY})
endif()
find_library(GLSLANG_LIMITS glslang-default-resource-limits REQUIRED)

# Libraries whose headers only one folder sees. OpenEXR's own list would add its C++ libraries.
pkg_check_modules(GLIB REQUIRED glib-2.0)
pkg_check_modules(FORMATS REQUIRED expat minizip zlib)
pkg_check_modules(OPENEXR REQUIRED OpenEXR>=3.1)
find_library(OPENEXR_CORE NAMES OpenEXRCore HINTS ${OPENEXR_LIBDIR} REQUIRED)
function(show_headers_to folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/*.c)
  list(TRANSFORM ARGN PREPEND -isystem)
  set_source_files_properties(${files} PROPERTIES COMPILE_OPTIONS "${ARGN}")
endfunction()
show_headers_to(base ${GLIB_INCLUDE_DIRS})
show_headers_to(encode/mp4 ${GLIB_INCLUDE_DIRS})
show_headers_to(sources ${FORMATS_INCLUDE_DIRS} ${OPENEXR_INCLUDE_DIRS})

# The page, the gallery, the text that shaders and kernels are compiled with, and the CUDA code
# become part of the program. See base/embedded.h.
file(GLOB_RECURSE assets CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/web/* ${PROJECT_SOURCE_DIR}/examples/gallery/*
     ${PROJECT_SOURCE_DIR}/kernels/*.h ${PROJECT_SOURCE_DIR}/kernels/*.cuh *.glsl)
foreach(path ${assets} ${FATBINS})
  string(REPLACE "${PROJECT_BINARY_DIR}/" "" name ${path})
  string(REPLACE "${PROJECT_SOURCE_DIR}/" "" name ${name})
  string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
  string(APPEND asset_list "ASSET(${symbol}, \"${name}\", \"${path}\")\n")
endforeach()
file(GENERATE OUTPUT assets.inc CONTENT "${asset_list}")
set_source_files_properties(base/embedded.c PROPERTIES OBJECT_DEPENDS "${assets};${FATBINS}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB protocol CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*.c)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$")
if(NOT FARGLASS_CUDA)
  list(FILTER sources EXCLUDE REGEX "cuda[^/]*\\.c$")
endif()

add_library(server STATIC ${sources} ${protocol})
add_dependencies(server fatbins)
target_include_directories(server PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(server PUBLIC FARGLASS_VERSION="${PROJECT_VERSION}"
                                         FARGLASS_CUDA=$<BOOL:${FARGLASS_CUDA}>)
target_link_libraries(server PUBLIC kernels PkgConfig::LIBRARIES Threads::Threads ${CMAKE_DL_LIBS}
                                    ${GLSLANG_LINK_LIBRARIES} ${GLSLANG_LIMITS} stdc++
                                    ${GLIB_LINK_LIBRARIES} ${FORMATS_LINK_LIBRARIES} ${OPENEXR_CORE})
if(FARGLASS_CUDA)
  pkg_check_modules(NVENC REQUIRED IMPORTED_TARGET ffnvcodec)
  target_link_libraries(server PUBLIC PkgConfig::NVENC)
  target_include_directories(server SYSTEM PUBLIC ${CUDA_INCLUDE})
endif()

add_executable(farglass cli/main.c)
target_link_libraries(farglass PRIVATE server)
include(install.cmake)

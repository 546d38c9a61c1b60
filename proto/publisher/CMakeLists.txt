# libfarglass needs only libc. It is built beside the server, where it looks for one to start.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(publisher SHARED ${sources} ../held_input.c ../publish_socket.c ../spawn_files.c)
add_library(farglass::farglass ALIAS publisher)
set_target_properties(publisher PROPERTIES
                      OUTPUT_NAME farglass EXPORT_NAME farglass SOVERSION 0
                      C_VISIBILITY_PRESET hidden PUBLIC_HEADER include/farglass.h
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(publisher PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(publisher PRIVATE ${PROJECT_SOURCE_DIR}) # for kernels/element.h
# Before glibc 2.34 these are libraries of their own.
target_link_libraries(publisher PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Its threads and exit handlers must outlive a dlclose().
target_link_options(publisher PRIVATE -Wl,-z,nodelete)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/farglass)
if(FARGLASS_WHEEL)
  # A wheel holds no symbolic links. The linker takes a script in the place of one.
  install(TARGETS publisher EXPORT farglass LIBRARY NAMELINK_SKIP)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/libfarglass.so "INPUT(libfarglass.so.0)\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/libfarglass.so TYPE LIB)
else()
  install(TARGETS publisher EXPORT farglass)
endif()
install(EXPORT farglass FILE farglass-config.cmake NAMESPACE farglass:: DESTINATION ${package_dir})
include(CMakePackageConfigHelpers)
write_basic_package_version_file(farglass-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/farglass-config-version.cmake DESTINATION ${package_dir})

# Relative to the .pc file, so that an installation can be moved.
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(farglass.pc.in farglass.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/farglass.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# What is installed beside the program, for `cmake --install`, the .deb and the wheel.
install(TARGETS farglass)

if(FARGLASS_WHEEL)
  # packaging/bundle.py fills lib/bundled, and NVIDIA's wheels bring NVRTC. RPATH, unlike RUNPATH,
  # also serves the libraries' own dependencies, and comes before a cluster's LD_LIBRARY_PATH.
  set(nvidia $ORIGIN/../../nvidia)
  set_target_properties(farglass PROPERTIES INSTALL_RPATH
                        "$ORIGIN/../lib/bundled;${nvidia}/cu13/lib;${nvidia}/cuda_nvrtc/lib")
  target_link_options(farglass PRIVATE LINKER:--disable-new-dtags)
  return()
endif()

find_program(HELP2MAN help2man)
if(HELP2MAN)
  add_custom_command(
    TARGET farglass POST_BUILD VERBATIM
    COMMAND ${HELP2MAN} --no-info --name=${PROJECT_DESCRIPTION} -o farglass.1 $<TARGET_FILE:farglass>
    COMMAND gzip -9nf farglass.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/farglass.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ ${PROJECT_SOURCE_DIR}/examples TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Farglass project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are opened at run time, so dpkg-shlibdeps does not see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libopengl0, libegl-mesa0, libgl1-mesa-dri")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/triggers)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/triggers "activate-noawait ldconfig\n")
include(CPack)

if(NOT FARGLASS_CUDA)
  return()
endif()

# With BUILD/nvenc on LD_LIBRARY_PATH, the whole server uses the stand-in too.
add_library(nvenc_stand_in SHARED stand_in.c stand_in_settings.c stand_in_engine.c)
target_include_directories(nvenc_stand_in SYSTEM PRIVATE ${NVENC_INCLUDE_DIRS})
target_link_libraries(nvenc_stand_in PRIVATE openh264 ${CMAKE_DL_LIBS})
set_target_properties(nvenc_stand_in PROPERTIES OUTPUT_NAME nvidia-encode SOVERSION 1
                                                LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/nvenc)

add_executable(test_nvenc test_nvenc.c)
target_include_directories(test_nvenc PRIVATE ../unit)
target_link_libraries(test_nvenc PRIVATE test_support nvenc_stand_in)
set_target_properties(test_nvenc PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
add_test(NAME test_nvenc COMMAND test_nvenc)

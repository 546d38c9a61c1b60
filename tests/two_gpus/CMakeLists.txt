add_library(two_gpus SHARED stand_in.c)
target_include_directories(two_gpus PRIVATE ${PROJECT_SOURCE_DIR}/proto/publisher)
set_target_properties(two_gpus PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/two_gpus)

# Each fuzz_NAME.c is a libFuzzer program, with its seeds in seeds/NAME. See ./run.
if(NOT FARGLASS_SANITIZE MATCHES "fuzzer-no-link")
  return()
endif()

add_library(fuzz_support OBJECT support.c images.c)
target_link_libraries(fuzz_support PUBLIC server)
target_link_options(fuzz_support INTERFACE -fsanitize=fuzzer
                    LINKER:--wrap=file_read,--wrap=file_read_text,--wrap=file_exists,--wrap=watch_add)

add_custom_target(fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzzers})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzz_support)
  add_dependencies(fuzzers ${name})
endforeach()

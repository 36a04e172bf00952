# What only run.sh builds.

weft_add_program(weft-test-threads LIBRARIES weft_test_support
                 SOURCES ../systems/host/threads_test.cpp ../parallel/pipeline_test.cpp
                         ../algorithms/components_test.cpp ../algorithms/histogram_test.cpp
                         ../systems/host/fibers_test.cpp)
set_target_properties(weft-test-threads PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)

function(weft_add_fuzzer name)
    add_executable(weft-fuzz-${name} EXCLUDE_FROM_ALL fuzz/${name}.cpp)
    target_link_libraries(weft-fuzz-${name} PRIVATE weft_warnings ${ARGN})
    target_link_options(weft-fuzz-${name} PRIVATE -fsanitize=fuzzer)
endfunction()

weft_add_fuzzer(cells weft::linkage)
weft_add_fuzzer(model weft::linkage)
if(WEFT_BUILD_EXAMPLES)
    weft_add_fuzzer(sheet weft_link_parts)
endif()
if(WEFT_ENABLE_VULKAN)
    weft_add_fuzzer(spirv weft::vulkan)
    weft_add_vulkan_loader(absent-gpu absent_gpu.cpp)
endif()

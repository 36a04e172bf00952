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

    find_library(WEFT_VULKAN_LOADER NAMES libvulkan.so.1)
    add_library(weft-absent-gpu MODULE EXCLUDE_FROM_ALL absent_gpu.cpp)
    target_compile_features(weft-absent-gpu PRIVATE cxx_std_20)
    target_compile_definitions(weft-absent-gpu PRIVATE WEFT_REAL_LOADER="${WEFT_VULKAN_LOADER}")
    target_link_libraries(weft-absent-gpu PRIVATE weft_warnings ${CMAKE_DL_LIBS})
    set_target_properties(weft-absent-gpu PROPERTIES OUTPUT_NAME vulkan SUFFIX .so.1
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/absent-gpu)
endif()

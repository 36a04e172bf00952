find_package(GTest REQUIRED)
include(GoogleTest)

add_library(weft_test_support INTERFACE)
target_include_directories(weft_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_test_support INTERFACE GTest::gtest_main)

function(weft_add_gtest name)
    weft_add_program(weft-test-${name} ${ARGN} LIBRARIES weft_test_support)
    gtest_discover_tests(weft-test-${name} TEST_PREFIX ${name}: DISCOVERY_MODE PRE_TEST
                         PROPERTIES TIMEOUT 300)
endfunction()

# The suite that every system runs. The slowest to compile come first.
set(conformance
    parallel/sort_by_key_test.cpp
    parallel/sort_test.cpp
    parallel/reduce_by_key_test.cpp
    parallel/scan_test.cpp
    parallel/reduce_test.cpp
    parallel/compact_test.cpp
    parallel/for_each_test.cpp
    parallel/pipeline_test.cpp
    lanes/integer_test.cpp
    lanes/floating_test.cpp
    lanes/control_test.cpp
    core/iterators_test.cpp
    core/memory_test.cpp
    algorithms/components_test.cpp
    algorithms/counting_test.cpp
    backend_test.cpp)

set(host_only systems/host/threads_test.cpp systems/host/ordinary_code_test.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND host_only systems/avx2/packs_test.cpp)
endif()
weft_add_gtest(host SOURCES ${conformance} ${host_only})

weft_add_gtest(pools SOURCES systems/host/no_allocation_test.cpp)
target_link_options(weft-test-pools PRIVATE LINKER:--wrap=posix_memalign,--wrap=_Znwm)

if(WEFT_ENABLE_CUDA)
    weft_add_gtest(cuda PORTABLE ${conformance} SOURCES systems/cuda/cuda_test.cu)
    weft_add_program(weft-test-startup-cuda PORTABLE startup_check.cpp)
    add_test(NAME startup:with_cuda COMMAND weft-test-startup-cuda)
else()
    add_test(NAME cuda:not_built COMMAND sh -c "echo 'there is no CUDA toolkit here'; exit 77")
    set_tests_properties(cuda:not_built PROPERTIES SKIP_RETURN_CODE 77)
endif()

foreach(level O0 O2)
    weft_add_program(weft-test-startup-${level} SOURCES startup_check.cpp)
    target_compile_options(weft-test-startup-${level} PRIVATE -${level})
    add_test(NAME startup:${level} COMMAND weft-test-startup-${level})
    add_test(NAME startup:${level}_without_avx2
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/without_avx2.sh $<TARGET_FILE:weft-test-startup-${level}>)
    set_tests_properties(startup:${level}_without_avx2 PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_subdirectory(compile)
add_subdirectory(downstream)
if(WEFT_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()

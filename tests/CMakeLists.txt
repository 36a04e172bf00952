find_package(GTest REQUIRED)
include(GoogleTest)

add_library(weft_test_support STATIC support/references.cpp)
target_compile_features(weft_test_support PUBLIC cxx_std_20)
target_include_directories(weft_test_support INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_test_support INTERFACE GTest::gtest_main PRIVATE weft_warnings)

add_library(weft_test_heap_watch OBJECT support/heap_watch.cpp)
target_link_libraries(weft_test_heap_watch PRIVATE weft::weft weft_warnings GTest::gtest)
if(WIN32)
    target_link_options(weft_test_heap_watch INTERFACE LINKER:--wrap=_aligned_malloc,--wrap=_aligned_free)
else()
    target_link_options(weft_test_heap_watch INTERFACE LINKER:--wrap=posix_memalign,--wrap=free)
endif()

# What the validation layers print, when tests/run.sh has turned them on, fails a test.
set(test_properties TIMEOUT 600 FAIL_REGULAR_EXPRESSION "Validation (Error|Warning|Performance)")

set(weft_launch ${PROJECT_SOURCE_DIR}/cmake/launch.sh ${MPIEXEC_EXECUTABLE})

function(weft_add_gtest name)
    weft_add_program(weft-test-${name} ${ARGN})
    target_link_libraries(weft-test-${name} PRIVATE weft_test_support)
    set(discovery weft-test-${name} TEST_PREFIX ${name}: DISCOVERY_MODE PRE_TEST NO_PRETTY_TYPES
                  NO_PRETTY_VALUES PROPERTIES ${test_properties})
    gtest_discover_tests(${discovery} TEST_FILTER -huge*)
    # These take up to 12 GiB each, so they run one at a time.
    gtest_discover_tests(${discovery} RESOURCE_LOCK memory TEST_FILTER huge*)
endfunction()

# For a suite whose work a driver or a library does. That halves the time to compile it.
function(weft_leave_unoptimised name)
    target_compile_options(weft-test-${name} PRIVATE -O0)
endfunction()

# For a program whose files another program has too. Editors and clang-tidy need them only once.
function(weft_repeats_sources name)
    set_target_properties(weft-test-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

# NAME/libvulkan.so.1, which stands between a program and the real loader.
function(weft_add_vulkan_loader name source)
    find_library(WEFT_VULKAN_LOADER NAMES libvulkan.so.1)
    add_library(weft-${name} MODULE EXCLUDE_FROM_ALL ${source})
    target_compile_features(weft-${name} PRIVATE cxx_std_20)
    target_compile_definitions(weft-${name} PRIVATE WEFT_REAL_LOADER="${WEFT_VULKAN_LOADER}")
    target_link_libraries(weft-${name} PRIVATE weft_warnings ${CMAKE_DL_LIBS})
    set_target_properties(weft-${name} PROPERTIES OUTPUT_NAME vulkan SUFFIX .so.1
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${name})
endfunction()

function(weft_skip name reason)
    add_test(NAME ${name} COMMAND sh -c "echo '${reason}'; exit 77")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# The suite that every system runs. The slowest to compile come first.
set(conformance
    parallel/sort_by_key_test.cpp
    parallel/sort_test.cpp
    parallel/structs_test.cpp
    parallel/reduce_by_key_test.cpp
    parallel/scan_test.cpp
    parallel/reduce_test.cpp
    parallel/compact_test.cpp
    parallel/for_each_test.cpp
    parallel/pipeline_test.cpp
    parallel/purity_test.cpp
    parallel/room_test.cpp
    parallel/overlap_test.cpp
    parallel/results_test.cpp
    lanes/plain_variables_test.cpp
    lanes/short_circuit_test.cpp
    lanes/operands_test.cpp
    lanes/integer_test.cpp
    lanes/floating_test.cpp
    lanes/control_test.cpp
    lanes/atomics_test.cpp
    lanes/iterator_memory_test.cpp
    lanes/random_test.cpp
    lanes/debug_test.cpp
    lanes/group/group_test.cpp
    lanes/group/cooperative_test.cpp
    core/iterators_test.cpp
    core/reordering_iterators_test.cpp
    core/memory_test.cpp
    backend_test.cpp)

set(host_only systems/host/threads_test.cpp systems/host/ordinary_code_test.cpp
              systems/host/heap_test.cpp systems/host/fibers_test.cpp systems/host/extremes_test.cpp
              systems/host/container_test.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND host_only systems/avx2/packs_test.cpp systems/avx2/sort_test.cpp)
endif()
weft_add_gtest(host SOURCES ${conformance} ${host_only} LIBRARIES weft_test_heap_watch)
# The generated programs and the examples have -O2, which would take half as long again here.
target_compile_options(weft-test-host PRIVATE "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-O1;-fstrict-aliasing>")
weft_add_gtest(generated-host SOURCES lanes/generated_test.cpp)

if(WEFT_BUILD_CUDA_SUITES)
    weft_add_gtest(cuda PORTABLE ${conformance} systems/cuda/cuda_test.cu systems/cuda/faults_test.cu
                   systems/cuda/machines_test.cu systems/cuda/thrust_test.cu systems/cuda/graphs_test.cu
                   LIBRARIES weft_test_heap_watch)
    foreach(mocked MallocFromPoolAsync FreeAsync HostAlloc FreeHost LaunchKernelExC PeekAtLastError
                   GetDeviceCount SetDevice GetDeviceProperties GetDeviceProperties_v2 DeviceGetAttribute
                   MemPoolCreate MemcpyAsync)
        target_link_options(weft-test-cuda PRIVATE LINKER:--wrap=cuda${mocked})
    endforeach()
else()
    weft_skip(cuda:not_built "this build lacks the cuda suites")
endif()

if(WEFT_ENABLE_VULKAN)
    weft_add_gtest(vulkan SOURCES ${conformance} LIBRARIES weft::vulkan)
    weft_add_gtest(generated-vulkan SOURCES lanes/generated_test.cpp LIBRARIES weft::vulkan)
    foreach(name vulkan generated-vulkan)
        weft_leave_unoptimised(${name})
        weft_repeats_sources(${name})
    endforeach()
    add_subdirectory(systems/vulkan)
else()
    weft_skip(vulkan:not_built "this build lacks the vulkan system")
endif()

add_subdirectory(algorithms)

# WEFT_CHECK_BOUNDS holds for a whole program.
weft_add_gtest(bounds-host SOURCES lanes/bounds_test.cpp)
weft_leave_unoptimised(bounds-host)
if(WEFT_BUILD_CUDA_SUITES)
    weft_add_gtest(bounds-cuda PORTABLE lanes/bounds_test.cpp systems/cuda/reports_test.cu
                   SOURCES systems/cuda/other_file.cu)
endif()
if(WEFT_ENABLE_VULKAN)
    weft_add_gtest(bounds-vulkan SOURCES lanes/bounds_test.cpp LIBRARIES weft::vulkan)
    weft_leave_unoptimised(bounds-vulkan)
    weft_repeats_sources(bounds-vulkan)
endif()

# One program with every system starts wherever it is run.
weft_add_program(weft-test-startup PORTABLE startup_check.cpp LIBRARIES ${weft_vulkan_if_enabled})
add_test(NAME startup:all_systems COMMAND weft-test-startup)
set_tests_properties(startup:all_systems PROPERTIES ${test_properties})
add_test(NAME startup:all_systems_on_a_bare_machine
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bare_machine.sh $<TARGET_FILE:weft-test-startup>)
set_tests_properties(startup:all_systems_on_a_bare_machine PROPERTIES SKIP_RETURN_CODE 77)

foreach(level O0 O2)
    weft_add_program(weft-test-startup-${level} SOURCES startup_check.cpp)
    target_compile_options(weft-test-startup-${level} PRIVATE -${level})
    weft_repeats_sources(startup-${level})
    add_test(NAME startup:${level} COMMAND weft-test-startup-${level})
    add_test(NAME startup:${level}_without_avx2
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bare_machine.sh $<TARGET_FILE:weft-test-startup-${level}>)
    set_tests_properties(startup:${level}_without_avx2 PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# Two shared libraries have that program. The first is built for AVX2 with a version script, as the
# manual says, and the second runs. Only the first's `main` has another name.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    foreach(library avx2 plain)
        add_library(weft_test_${library} SHARED startup_check.cpp)
        target_link_libraries(weft_test_${library} PRIVATE weft::weft)
        target_compile_options(weft_test_${library} PRIVATE -O0)
        set_target_properties(weft_test_${library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endforeach()
    file(CONFIGURE OUTPUT exports.map CONTENT "{ global: *avx2_main*; local: *; };\n")
    target_compile_options(weft_test_avx2 PRIVATE -mavx2 -Dmain=avx2_main)
    target_link_options(weft_test_avx2 PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map)
    file(CONFIGURE OUTPUT no_code.cpp CONTENT "")
    weft_add_program(weft-test-startup-libraries SOURCES ${CMAKE_CURRENT_BINARY_DIR}/no_code.cpp
                     LIBRARIES -Wl,--no-as-needed weft_test_avx2 weft_test_plain)
    weft_repeats_sources(startup-libraries)
    add_test(NAME startup:without_avx2_beside_a_library_that_has_it
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bare_machine.sh $<TARGET_FILE:weft-test-startup-libraries>)
    set_tests_properties(startup:without_avx2_beside_a_library_that_has_it PROPERTIES SKIP_RETURN_CODE 77)
endif()

# Another platform may lack the dependencies of the components, and runs none of the scripts.
if(NOT CMAKE_CROSSCOMPILING OR NOT weft_linkage_missing)
    add_subdirectory(linkage)
endif()
if(CMAKE_CROSSCOMPILING)
    return()
endif()
add_subdirectory(distributed)
add_subdirectory(linalg)
add_subdirectory(faults)
add_subdirectory(compile)
add_subdirectory(docs)
add_subdirectory(downstream)
if(WEFT_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()

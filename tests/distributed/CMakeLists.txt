if(NOT WEFT_ENABLE_MPI)
    weft_skip(distributed:not_built "this build lacks MPI")
    return()
endif()

set(portable calls_test.cpp failure_test.cpp linkage_test.cpp main.cpp)
set(libraries weft::mpi weft::linkage weft_linkage_kernels GTest::gtest weft_test_support)

# The ranks take the program's systems in turn, so a GPU's ranks meet those of cpu.
function(weft_add_ranks_test name counts)
    weft_add_program(weft-test-distributed-${name} ${ARGN})
    weft_leave_unoptimised(distributed-${name})
    foreach(count IN LISTS counts)
        add_test(NAME distributed-${name}:on_${count}_ranks
                 COMMAND ${weft_launch} ${count} $<TARGET_FILE:weft-test-distributed-${name}>
                         --gtest_filter=-huge*)
        set_tests_properties(distributed-${name}:on_${count}_ranks PROPERTIES ${test_properties})
    endforeach()
endfunction()

weft_add_ranks_test(host "1;2;3;5" SOURCES ${portable} LIBRARIES ${libraries})
add_test(NAME distributed-host:huge_messages
         COMMAND ${weft_launch} 2 $<TARGET_FILE:weft-test-distributed-host> --gtest_filter=huge*)
set_tests_properties(distributed-host:huge_messages PROPERTIES ${test_properties} RESOURCE_LOCK memory)

if(WEFT_BUILD_CUDA_SUITES)
    weft_add_ranks_test(cuda "1;2;3;5" PORTABLE ${portable} LIBRARIES ${libraries})
endif()
if(WEFT_BUILD_VULKAN_SUITES)
    weft_add_ranks_test(vulkan 3 SOURCES ${portable} LIBRARIES ${libraries} weft_vulkan_kernels)
    weft_repeats_sources(distributed-vulkan)
endif()

find_package(PNG REQUIRED)

list(JOIN weft_launch " " launcher)
set(launcher WEFT_LAUNCH="$<$<BOOL:${WEFT_ENABLE_MPI}>:${launcher}>")

# These run the programs that lie beside them, as a user would.
function(weft_add_run_test name)
    weft_add_gtest(${name} SOURCES ${ARGN} LIBRARIES GTest::gmock PNG::PNG weft_example_common)
    weft_leave_unoptimised(${name})
endfunction()

weft_add_run_test(examples examples.cpp ccl_test.cpp wordcount_test.cpp)
add_dependencies(weft-test-examples weft-info weft-collatz weft-fibonacci weft-ccl weft-wordcount
                 weft-regression weft-people weft-bvh weft-nbody weft-bfs weft-query weft-mpi-sort weft-link)
target_compile_definitions(weft-test-examples PRIVATE ${launcher})
if(WEFT_ENABLE_VULKAN)
    add_dependencies(weft-test-examples weft-shader)
endif()

weft_add_run_test(examples-alone without_mpi_test.cpp ${PROJECT_SOURCE_DIR}/examples/common/ranks.cpp)

weft_add_run_test(link link/job_test.cpp link/reading_test.cpp link/refusing_test.cpp
                  link/ranks_test.cpp link/resolving_test.cpp link/rows_test.cpp link/writing_test.cpp)
target_link_libraries(weft-test-link PRIVATE weft::linkage_dependencies)
add_dependencies(weft-test-link weft-link weft-people)
target_compile_definitions(weft-test-link PRIVATE
    WEFT_STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/link/stored"
    ${launcher})
if(WEFT_ENABLE_VULKAN)
    weft_add_vulkan_loader(small-gpu link/small_gpu.cpp)
    add_dependencies(weft-test-link weft-small-gpu)
    target_compile_definitions(weft-test-link PRIVATE WEFT_SMALL_GPU="$<TARGET_FILE_DIR:weft-small-gpu>")
endif()

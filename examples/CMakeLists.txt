add_subdirectory(common)

foreach(example info collatz fibonacci ccl wordcount bvh nbody bfs query mpi-sort)
    # nvcc takes three times as long, so a build without the suites gives it one example of each
    # component: query, regression and link.
    set(kind SOURCES)
    if(WEFT_BUILD_CUDA_SUITES OR example STREQUAL query)
        set(kind PORTABLE)
    endif()
    string(REPLACE - _ file ${example}.cpp)
    weft_add_program(weft-${example} ${kind} ${file}
                     LIBRARIES weft_example_common ${weft_vulkan_if_enabled})
    install(TARGETS weft-${example})
endforeach()
target_link_libraries(weft-mpi-sort PRIVATE weft_example_ranks)

if(weft_linalg_missing)
    message(WARNING "weft-regression is left out: it needs ${weft_linalg_missing}")
else()
    weft_add_program(weft-regression PORTABLE regression.cpp
                     LIBRARIES weft_example_common weft::linalg ${weft_vulkan_if_enabled})
    install(TARGETS weft-regression)
endif()

add_subdirectory(link)

if(WEFT_ENABLE_VULKAN)
    add_subdirectory(shader)
endif()

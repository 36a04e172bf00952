# Compiles the C++ of the manual. The Nth block of PAGE.md becomes PAGE.N.inc, and a file here
# includes it where the names that it assumes are declared.
set(blocks ${CMAKE_CURRENT_BINARY_DIR}/blocks)
file(GLOB sources *.cpp)
foreach(source IN LISTS sources)
    file(STRINGS ${source} lines REGEX "\\.inc>")
    list(APPEND includes ${lines})
endforeach()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page IN LISTS pages)
    cmake_path(GET page STEM stem)
    file(READ ${page} rest)
    set(number 0)
    while(rest MATCHES "```cpp\n([^`]*(`[^`]+)*)```(.*)")
        set(code "${CMAKE_MATCH_1}")
        set(rest "${CMAKE_MATCH_3}")
        math(EXPR number "${number} + 1")
        set(block ${stem}.${number}.inc)
        file(CONFIGURE OUTPUT ${blocks}/${block} CONTENT "@code@" @ONLY)
        if(NOT includes MATCHES "<${block}>")
            message(SEND_ERROR "No test compiles block ${number} of ${page}: include <${block}> in tests/docs")
        endif()
    endwhile()
endforeach()

# As system headers, the blocks may name a result without using it.
include_directories(SYSTEM ${blocks})

weft_add_program(weft-test-readme SOURCES readme.cpp)
weft_leave_unoptimised(readme)
add_test(NAME docs:readme COMMAND weft-test-readme)

set(kind SOURCES)
if(WEFT_BUILD_CUDA_SUITES)
    set(kind PORTABLE)
endif()
weft_add_gtest(docs ${kind} library_test.cpp groups_test.cpp results_test.cpp structs_test.cpp
               random_test.cpp debugging_test.cpp LIBRARIES ${weft_vulkan_if_enabled})
weft_leave_unoptimised(docs)

weft_add_gtest(docs-algorithms SOURCES algorithms_test.cpp)
weft_leave_unoptimised(docs-algorithms)

add_library(weft-test-docs-domains OBJECT domains.cpp)
target_link_libraries(weft-test-docs-domains PRIVATE weft::linkage weft::linalg weft_warnings)
weft_leave_unoptimised(docs-domains)
if(WEFT_ENABLE_MPI)
    target_link_libraries(weft-test-docs-domains PRIVATE weft::mpi)
    target_compile_definitions(weft-test-docs-domains PRIVATE WEFT_DOCS_WITH_MPI)
endif()

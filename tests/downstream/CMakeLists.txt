# Builds the project in consumer/ outside the checkout, in each of the ways that people use weft.
set(ways include find_package archive fetch_content linkage_component linalg_component)
if(WEFT_ENABLE_CUDA)
    list(APPEND ways cuda_component)
endif()
if(WEFT_ENABLE_VULKAN)
    list(APPEND ways vulkan_component)
endif()
if(WEFT_ENABLE_MPI)
    list(APPEND ways mpi_component)
endif()

foreach(way IN LISTS ways)
    add_test(NAME downstream:${way}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${way} ${PROJECT_BINARY_DIR})
    set_tests_properties(downstream:${way} PROPERTIES ENVIRONMENT
        "CMAKE_GENERATOR=${CMAKE_GENERATOR};CXX=${CMAKE_CXX_COMPILER};CUDACXX=${CMAKE_CUDA_COMPILER};EXAMPLES=$<BOOL:${WEFT_BUILD_EXAMPLES}>")
endforeach()

# Never built here. It gives editors and clang-tidy the paths that these consumers need.
foreach(component linalg mpi)
    if("${component}_component" IN_LIST ways)
        add_library(weft_${component}_consumer OBJECT EXCLUDE_FROM_ALL consumer/${component}.cpp)
        target_link_libraries(weft_${component}_consumer PRIVATE weft::${component})
    endif()
endforeach()

# Builds the project in consumer/ outside the checkout, in each of the ways that people use weft.
set(components weft linkage linalg)
foreach(component cuda vulkan mpi)
    string(TOUPPER ${component} option)
    if(WEFT_ENABLE_${option})
        list(APPEND components ${component})
    endif()
endforeach()

function(weft_add_downstream_test way component)
    add_test(NAME downstream:${way}_${component}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${way} ${component} ${PROJECT_BINARY_DIR})
    set_tests_properties(downstream:${way}_${component} PROPERTIES ENVIRONMENT
        "CMAKE_GENERATOR=${CMAKE_GENERATOR};CXX=${CMAKE_CXX_COMPILER};CUDACXX=${CMAKE_CUDA_COMPILER};EXAMPLES=$<BOOL:${WEFT_BUILD_EXAMPLES}>")
endfunction()

weft_add_downstream_test(include weft)
weft_add_downstream_test(old_tbb weft)
foreach(component IN LISTS components)
    foreach(way install archive pkg_config fetch_content)
        weft_add_downstream_test(${way} ${component})
    endforeach()
endforeach()

# Never built here. It gives editors and clang-tidy the paths that these consumers need.
foreach(component linalg mpi)
    if(component IN_LIST components)
        add_library(weft_${component}_consumer OBJECT EXCLUDE_FROM_ALL consumer/${component}.cpp)
        target_link_libraries(weft_${component}_consumer PRIVATE weft::${component})
    endif()
endforeach()

# What must compile, and what must not.
get_target_property(linalg_includes Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
list(APPEND linalg_includes ${WEFT_OPENBLAS_DIR})
list(TRANSFORM linalg_includes PREPEND -I)
set(compile ${CMAKE_CXX_COMPILER} -std=c++20 ${weft_heap} -I${PROJECT_SOURCE_DIR}/include
    "-I$<JOIN:$<TARGET_PROPERTY:TBB::tbb,INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>" ${linalg_includes})

add_test(NAME headers_keep_to_their_layers
         COMMAND ${CMAKE_COMMAND} -DHEADERS=${PROJECT_SOURCE_DIR}/include/weft
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake)

# Every public call compiles for all systems in one nvcc file, and runs on those that are present.
# The examples do much of that for the components past the primitives.
foreach(component primitives algorithms linalg linkage)
    set(name every-call-${component})
    weft_add_program(weft-test-${name} PORTABLE every_call/${component}.cpp
                     LIBRARIES $<TARGET_NAME_IF_EXISTS:weft::${component}> ${weft_vulkan_if_enabled})
    target_include_directories(weft-test-${name} PRIVATE ..)
    weft_leave_unoptimised(${name})
    if(WEFT_BUILD_CUDA_SUITES OR (WEFT_ENABLE_CUDA AND component STREQUAL primitives))
        add_test(NAME every_call:${component} COMMAND weft-test-${name})
        set_tests_properties(every_call:${component} PROPERTIES ${test_properties})
    else()
        set_target_properties(weft-test-${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
endforeach()

# Every header compiles alone.
set(absent_systems cuda)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    string(APPEND absent_systems |avx2)
endif()
if(NOT WEFT_ENABLE_VULKAN)
    string(APPEND absent_systems |vulkan|shader)
endif()
if(WEFT_ENABLE_MPI)
    list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE mpi_includes)
    list(APPEND compile ${mpi_includes} -DOMPI_SKIP_MPICXX)
else()
    string(APPEND absent_systems |mpi[.]|distributed[.])
endif()
set(check_headers ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh)
add_test(NAME header:public COMMAND_EXPAND_LISTS
         COMMAND ${check_headers} "^(algorithms/|distributed/|linkage/)?[a-z_]+[.]hpp" ${absent_systems} ${compile})
add_test(NAME header:all COMMAND_EXPAND_LISTS COMMAND ${check_headers} . ${absent_systems} ${compile})
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set_tests_properties(header:public header:all PROPERTIES PROCESSORS ${cores})

if(WEFT_BUILD_CUDA_SUITES)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
         ${PROJECT_SOURCE_DIR}/include/*.hpp)
    list(FILTER headers INCLUDE REGEX /cuda/)
    foreach(header IN LISTS headers)
        set(alone ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
        file(CONFIGURE OUTPUT ${alone} CONTENT "#include <${header}>\n")
        add_test(NAME header:${header}
                 COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 --expt-relaxed-constexpr -DWEFT_WITH_CUDA
                         -I${PROJECT_SOURCE_DIR}/include -x cu -ptx ${alone} -o ${alone}.ptx)
    endforeach()
endif()

# A mistake in mistakes.cpp fails with a message that says what to write.
function(weft_expect_error mistake message)
    add_test(NAME mistake:${mistake} COMMAND_EXPAND_LISTS
             COMMAND ${compile} -fsyntax-only -D${mistake} ${ARGN} ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.cpp)
    set_tests_properties(mistake:${mistake} PROPERTIES PASS_REGULAR_EXPRESSION "error[^\n]*${message}")
endfunction()

weft_expect_error(MIXED_SYSTEMS "no matching function for call to [^\n]*sort")
weft_expect_error(CUDA_WITHOUT_NVCC "compile the file with nvcc")
weft_expect_error(RETURN_IN_BRANCH "assign it to a lane value" -DSYSTEM=cpu)
weft_expect_error(RETURN_IN_LOOP "assign it to a lane value" -DSYSTEM=cpu)
weft_expect_error(PRINT_BRACES ".*one_pair_of_braces_for_each_value" -DSYSTEM=cpu)
weft_expect_error(CHANGES_A_MEMBER "make its call operator const" -DSYSTEM=cpu)
weft_expect_error(FAST_MATH "add -fno-finite-math-only" -DSYSTEM=cpu -ffast-math -Werror)
if(WEFT_ENABLE_VULKAN)
    set(on_vulkan -DWEFT_WITH_VULKAN -DSYSTEM=vulkan)
    weft_expect_error(PLAIN_IF_ON_VULKAN ".*write weft::if_" -DPLAIN_IF ${on_vulkan})
    weft_expect_error(SCALAR_VARIABLE "declare it as U" ${on_vulkan})
    weft_expect_error(SCALAR_ASSIGNED "deleted function.*declare the variable as weft::lane" ${on_vulkan})
    weft_expect_error(STANDARD_MATHS_ON_VULKAN "deleted function.*call weft's maths" -DSTANDARD_MATHS ${on_vulkan})
    weft_expect_error(VECTOR_ON_VULKAN "no matching function.*copy the data to a weft::allocation" -DWEFT_WITH_VULKAN)
    weft_expect_error(NOT_GENERIC "make its parameters generic" -DWEFT_WITH_VULKAN)
    weft_expect_error(STRUCT_ON_VULKAN "make it an aggregate template" -DWEFT_WITH_VULKAN)
    weft_expect_error(HOST_POINTER_ON_VULKAN "belongs to another system" -DWEFT_WITH_VULKAN)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    weft_expect_error(PLAIN_IF ".*write weft::if_")
    weft_expect_error(SCALAR_CAST "convert it with weft::cast")
    weft_expect_error(STANDARD_MATHS "sqrt[^\n]*ambiguous")
    weft_expect_error(PRINTF "(printf cannot take it|(through|to) variadic function)")
    weft_expect_error(SUBSCRIPT "write weft::load")
    weft_expect_error(ALLOCATION_IN_FUNCTOR "holds the allocation's view")
endif()

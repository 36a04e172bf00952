# cmake -DHEADERS=include/weft -P layers.cmake: checks the layer rules of docs/architecture.md.
cmake_minimum_required(VERSION 3.22)

set(layers
    "^core/"
    "^lanes[/.]"
    "^systems/"
    "^dispatch/"
    "^(parallel|groups|backend|shader|weft)\\.hpp"
    "^algorithms[/.]"
    "^distributed[/.]"
    "^(linkage|linalg)[/.]")

# The other folders of systems/ that each may include, beside common/.
set(cpu_uses host)
set(avx2_uses host cpu)

function(find_depth header result)
    set(depth 0)
    foreach(layer IN LISTS layers)
        if(header MATCHES "${layer}")
            set(${result} ${depth} PARENT_SCOPE)
            return()
        endif()
        math(EXPR depth "${depth} + 1")
    endforeach()
    message(FATAL_ERROR "${header} is in no layer")
endfunction()

function(check_include header included)
    find_depth(${header} own)
    find_depth(${included} other)
    if(other GREATER own)
        message(SEND_ERROR "${header} includes ${included}, of a later layer")
    elseif("${header} ${included}" MATCHES "^(algorithms|distributed|linkage)[/.].* systems/")
        message(SEND_ERROR "${header} includes ${included}, past the dispatch layer")
    elseif("${header} ${included}" MATCHES "^systems/([^/]+)/.* systems/([^/]+)/")
        set(allowed common ${CMAKE_MATCH_1} ${${CMAKE_MATCH_1}_uses})
        if(NOT CMAKE_MATCH_2 IN_LIST allowed)
            message(SEND_ERROR "${header} includes ${included}, of another system")
        endif()
    endif()
endfunction()

function(check_generic header)
    file(READ ${HEADERS}/${header} code)
    string(REGEX REPLACE "//[^\n]*" "" code "${code}")
    if(code MATCHES "[^a-z](cpu|avx2|cuda|vulkan)|WEFT_WITH_|WEFT_AVX2|__CUDA|__global__|_mm[0-9]*_|#version")
        message(SEND_ERROR "${header} must name no system, but has '${CMAKE_MATCH_0}'")
    endif()
endfunction()

function(check_namespace header)
    file(STRINGS ${HEADERS}/${header} opened REGEX "^namespace ")
    if(opened AND header MATCHES "^systems/(host|cpu|avx2|cuda|vulkan)/")
        set(own ${CMAKE_MATCH_1}_impl)
        if(NOT opened MATCHES ${own})
            message(SEND_ERROR "${header} must keep its code in the namespace detail::${own}")
        endif()
    endif()
endfunction()

cmake_path(ABSOLUTE_PATH HEADERS)
file(GLOB_RECURSE headers RELATIVE ${HEADERS} ${HEADERS}/*.hpp)
if(NOT headers)
    message(FATAL_ERROR "${HEADERS} holds no headers")
endif()
foreach(header IN LISTS headers)
    file(STRINGS ${HEADERS}/${header} includes REGEX "^#include <weft/")
    list(TRANSFORM includes REPLACE "^#include <weft/([^>]+)>.*" "\\1")
    foreach(included IN LISTS includes)
        check_include(${header} ${included})
    endforeach()
    if(header MATCHES "^(algorithms|distributed|linkage)[/.]" AND NOT header STREQUAL distributed/mpi.hpp)
        check_generic(${header})
    endif()
    check_namespace(${header})
endforeach()

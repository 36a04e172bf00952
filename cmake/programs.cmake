# How weft's own programs are built: its tests, examples and benchmarks.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(WEFT_WARNINGS_AS_ERRORS "Fail on a warning in weft's own programs" OFF)

find_package(CUDAToolkit 12 QUIET)
option(WEFT_ENABLE_CUDA "Give weft's own programs the cuda system" ${CUDAToolkit_FOUND})
if(WEFT_ENABLE_CUDA)
    find_package(CUDAToolkit 12 REQUIRED)
    if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
        set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE} CACHE FILEPATH "The CUDA compiler")
    endif()
    if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
        # This machine's first GPU. Without one the code is only compiled, as if for an H100.
        execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                        OUTPUT_VARIABLE weft_gpus ERROR_QUIET)
        set(weft_architecture 90)
        if(weft_gpus MATCHES "^([0-9]+)\\.([0-9])")
            set(weft_architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
        endif()
        set(CMAKE_CUDA_ARCHITECTURES ${weft_architecture} CACHE STRING "The GPUs to compile for")
    endif()
    enable_language(CUDA)
endif()

include(CMakeDependentOption)
cmake_dependent_option(WEFT_BUILD_CUDA_SUITES "Give nvcc all of the tests and examples" ON WEFT_ENABLE_CUDA OFF)

string(COMPARE EQUAL "${weft_vulkan_missing}" "" weft_vulkan_found)
option(WEFT_ENABLE_VULKAN "Give weft's own programs the vulkan system" ${weft_vulkan_found})
if(WEFT_ENABLE_VULKAN AND NOT weft_vulkan_found)
    message(FATAL_ERROR "WEFT_ENABLE_VULKAN needs ${weft_vulkan_missing}")
endif()
cmake_dependent_option(WEFT_BUILD_VULKAN_SUITES "Test linkage, linalg and the calls across ranks on vulkan" ON
                       WEFT_ENABLE_VULKAN OFF)
set(weft_vulkan_if_enabled $<$<BOOL:${WEFT_ENABLE_VULKAN}>:weft::vulkan>)

string(COMPARE EQUAL "${weft_mpi_missing}" "" weft_mpi_found)
option(WEFT_ENABLE_MPI "Let weft's own programs run on several ranks" ${weft_mpi_found})
if(WEFT_ENABLE_MPI AND NOT weft_mpi_found)
    message(FATAL_ERROR "WEFT_ENABLE_MPI needs ${weft_mpi_missing}")
endif()

find_library(WEFT_CSV_LIBRARY csv)

add_library(weft_warnings INTERFACE)
target_compile_options(weft_warnings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(WEFT_WARNINGS_AS_ERRORS)
    target_compile_options(weft_warnings INTERFACE
        "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
        "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Werror>")
endif()

# g++ collects its garbage from 128 MB on, which takes a sixth of the time for weft's templates.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(weft_heap --param=ggc-min-heapsize=1500000)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:${weft_heap}> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${weft_heap}>)
endif()

# Linkage's kernels, for the programs that include examples/common/linkage_kernels.hpp.
if(NOT weft_linkage_missing)
    set(weft_kernels ${PROJECT_SOURCE_DIR}/examples/common/linkage_kernels.cpp)
    add_library(weft_linkage_kernels STATIC EXCLUDE_FROM_ALL ${weft_kernels})
    target_link_libraries(weft_linkage_kernels PUBLIC weft::linkage PRIVATE weft_warnings)
    if(WEFT_ENABLE_VULKAN)
        add_library(weft_vulkan_kernels STATIC EXCLUDE_FROM_ALL ${weft_kernels})
        target_link_libraries(weft_vulkan_kernels PUBLIC weft::linkage weft::vulkan PRIVATE weft_warnings)
        target_compile_options(weft_vulkan_kernels PRIVATE -O1) # on the host they only trace
        set_target_properties(weft_vulkan_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
        set(weft_vulkan_kernels_if_enabled weft_vulkan_kernels)
    endif()
endif()

# weft_add_program(NAME [SOURCES file...] [PORTABLE file...] [LIBRARIES target...])
#
# PORTABLE files are C++ that calls weft's primitives. Where cuda is enabled, nvcc compiles them.
function(weft_add_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PORTABLE;LIBRARIES")
    add_executable(${name} ${arg_SOURCES})
    target_link_libraries(${name} PRIVATE weft::weft weft_warnings ${arg_LIBRARIES})
    if(NOT WEFT_ENABLE_CUDA)
        target_sources(${name} PRIVATE ${arg_PORTABLE})
        return()
    endif()
    # A file has one language in a directory, and another target may want these as C++, so nvcc
    # gets wrappers. Each holds eight files: parsing CUB takes most of nvcc's time.
    while(arg_PORTABLE)
        list(SUBLIST arg_PORTABLE 0 8 batch)
        list(REMOVE_ITEM arg_PORTABLE ${batch})
        list(GET batch 0 first)
        list(TRANSFORM batch REPLACE .+ "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n")
        list(JOIN batch "" includes)
        set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/${name}.cuda/${first}.cu)
        file(CONFIGURE OUTPUT ${wrapper} CONTENT "${includes}")
        target_sources(${name} PRIVATE ${wrapper})
        set_source_files_properties(${wrapper} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
        target_link_libraries(${name} PRIVATE weft::cuda)
    endwhile()
endfunction()

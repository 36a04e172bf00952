cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Parallel primitives: one functor for the GPU, AVX2 and any CPU")

option(WEFT_BUILD_TESTS "Build weft's tests" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_EXAMPLES "Build and install weft's examples" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_BENCHMARKS "Build weft's benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_INSTALL "Install weft's headers and package" ON)

include(GNUInstallDirs)
find_package(TBB 2021 REQUIRED) # oneTBB

# The library: cpu and avx2.
add_library(weft INTERFACE)
add_library(weft::weft ALIAS weft)
target_include_directories(weft INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(weft INTERFACE cxx_std_20)
target_link_libraries(weft INTERFACE TBB::tbb)

# The cuda component. CMake's CUDA language brings the runtime and CUB to whoever compiles with it.
add_library(weft_cuda INTERFACE)
add_library(weft::cuda ALIAS weft_cuda)
set_target_properties(weft_cuda PROPERTIES EXPORT_NAME cuda)
target_link_libraries(weft_cuda INTERFACE weft)
target_compile_definitions(weft_cuda INTERFACE WEFT_WITH_CUDA)
# The standard is a flag because Debian 12's CMake does not know the feature cuda_std_20.
target_compile_options(weft_cuda INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20;--expt-relaxed-constexpr;--extended-lambda>")

# The other components. Each can be linked only where its dependencies are found.
foreach(component vulkan linkage linalg mpi)
    include(cmake/${component}-dependencies.cmake)
    add_library(weft_${component} INTERFACE)
    add_library(weft::${component} ALIAS weft_${component})
    set_target_properties(weft_${component} PROPERTIES EXPORT_NAME ${component})
    target_link_libraries(weft_${component} INTERFACE weft weft::${component}_dependencies)
endforeach()
target_compile_definitions(weft_vulkan INTERFACE WEFT_WITH_VULKAN)

if(WEFT_INSTALL)
    include(cmake/install.cmake)
endif()

if(WEFT_BUILD_TESTS OR WEFT_BUILD_EXAMPLES OR WEFT_BUILD_BENCHMARKS)
    include(cmake/programs.cmake)
endif()
if(WEFT_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(WEFT_BUILD_BENCHMARKS)
    add_subdirectory(benchmarks)
endif()
if(WEFT_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

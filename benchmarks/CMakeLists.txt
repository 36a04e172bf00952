find_package(benchmark REQUIRED)

add_library(weft_contest STATIC contest.cpp)
target_compile_features(weft_contest PUBLIC cxx_std_20)
target_link_libraries(weft_contest PRIVATE benchmark::benchmark weft_warnings)

weft_add_program(weft-bench-small SOURCES small.cpp LIBRARIES weft_contest)

# Thrust comes with the CUDA toolkit, or on its own as libthrust-dev.
find_path(WEFT_THRUST_DIR thrust/system/tbb/execution_policy.h
          HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl)
if(WEFT_THRUST_DIR)
    weft_add_program(weft-bench-host SOURCES host.cpp host_peers.cpp LIBRARIES weft_contest)
    weft_add_program(weft-bench-algorithms-host SOURCES algorithms/main.cpp LIBRARIES weft_contest atomic)
    target_compile_options(weft-bench-algorithms-host PRIVATE -pthread) # for IPS4o, where it is installed
    foreach(name weft-bench-host weft-bench-algorithms-host)
        target_include_directories(${name} SYSTEM PRIVATE ${WEFT_THRUST_DIR})
        target_compile_definitions(${name} PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB)
    endforeach()
else()
    message(WARNING "The host's benchmarks are left out: their peer, Thrust (libthrust-dev), is missing")
endif()

if(WEFT_ENABLE_CUDA OR WEFT_ENABLE_VULKAN)
    weft_add_program(weft-bench-gpu PORTABLE gpu.cpp LIBRARIES weft_contest ${weft_vulkan_if_enabled})
endif()

if(WEFT_ENABLE_CUDA)
    weft_add_program(weft-bench-algorithms-gpu PORTABLE algorithms/main.cpp
                     LIBRARIES weft_contest ${weft_vulkan_if_enabled})
    weft_add_program(weft-bench-sorts-gpu PORTABLE sorts/gpu.cu LIBRARIES weft_contest ${weft_vulkan_if_enabled})
endif()

if(WEFT_ENABLE_MPI)
    weft_add_program(weft-bench-distributed SOURCES distributed.cpp LIBRARIES weft::mpi)
endif()

include(sorts/host.cmake)
include(functors/functors.cmake)

weft_add_program(weft-bench-kernels PORTABLE kernels.cpp LIBRARIES weft_contest ${weft_vulkan_if_enabled})

if(weft_linalg_missing)
    message(WARNING "weft-bench-linalg is left out: it needs ${weft_linalg_missing}")
else()
    weft_add_program(weft-bench-linalg PORTABLE linalg/main.cpp
                     LIBRARIES weft_contest weft::linalg ${weft_vulkan_if_enabled})
endif()

if(weft_linkage_missing OR NOT WEFT_CSV_LIBRARY)
    message(WARNING "weft-bench-linkage is left out: it needs libcsv-dev, and ${weft_linkage_missing}")
    return()
endif()
weft_add_program(weft-bench-linkage PORTABLE linkage.cpp SOURCES linkage_peer.cpp
                 LIBRARIES weft_contest weft_linkage_kernels ${weft_vulkan_kernels_if_enabled}
                           ${WEFT_CSV_LIBRARY})
# RapidFuzz is a peer where its headers are found. CMAKE_INCLUDE_PATH can name their folder.
find_path(WEFT_RAPIDFUZZ_DIR rapidfuzz/distance/JaroWinkler.hpp)
if(WEFT_RAPIDFUZZ_DIR)
    target_include_directories(weft-bench-linkage SYSTEM PRIVATE ${WEFT_RAPIDFUZZ_DIR})
endif()

find_package(benchmark REQUIRED)

add_library(weft_contest STATIC contest.cpp)
target_compile_features(weft_contest PUBLIC cxx_std_20)
target_link_libraries(weft_contest PRIVATE benchmark::benchmark weft_warnings)

# Thrust comes with the CUDA toolkit, or on its own as libthrust-dev.
find_path(WEFT_THRUST_DIR thrust/system/tbb/execution_policy.h
          HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl)
if(WEFT_THRUST_DIR)
    weft_add_program(weft-bench-host SOURCES host.cpp host_peers.cpp LIBRARIES weft_contest)
    target_include_directories(weft-bench-host SYSTEM PRIVATE ${WEFT_THRUST_DIR})
    target_compile_definitions(weft-bench-host PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_TBB)
else()
    message(WARNING "weft-bench-host is left out: its peer, Thrust (libthrust-dev), is missing")
endif()

if(WEFT_ENABLE_CUDA OR WEFT_ENABLE_VULKAN)
    weft_add_program(weft-bench-gpu PORTABLE gpu.cpp LIBRARIES weft_contest ${weft_vulkan_if_enabled})
endif()

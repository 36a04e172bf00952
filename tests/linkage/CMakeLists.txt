if(weft_linkage_missing OR NOT WEFT_CSV_LIBRARY)
    message(FATAL_ERROR "The tests need libcsv-dev ${weft_linkage_missing}")
endif()

set(portable measures_test.cpp comparator_test.cpp blocking_test.cpp scorer_test.cpp
             rivals_test.cpp team_test.cpp inference_test.cpp matching_test.cpp
             sieve_test.cpp review_test.cpp)
set(libraries weft::linkage ${WEFT_CSV_LIBRARY})

set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

weft_add_gtest(linkage-host
               SOURCES ${portable} records_test.cpp spelling_test.cpp model_file_test.cpp
                       clusters_test.cpp heap_test.cpp
               LIBRARIES ${libraries} weft_linkage_kernels weft_test_heap_watch)
target_compile_options(weft-test-linkage-host PRIVATE $<$<CONFIG:Release>:-O1>) # the kernels have their own level
if(WEFT_BUILD_CUDA_SUITES)
    weft_add_gtest(linkage-cuda PORTABLE ${portable} LIBRARIES ${libraries} weft_linkage_kernels)
endif()
if(WEFT_BUILD_VULKAN_SUITES)
    weft_add_gtest(linkage-vulkan SOURCES ${portable}
                   LIBRARIES ${libraries} weft_linkage_kernels weft_vulkan_kernels)
    weft_leave_unoptimised(linkage-vulkan)
    weft_repeats_sources(linkage-vulkan)
endif()

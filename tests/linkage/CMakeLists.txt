if(weft_linkage_missing OR NOT WEFT_CSV_LIBRARY)
    message(FATAL_ERROR "The tests need libcsv-dev ${weft_linkage_missing}")
endif()

# These files share their kernels, so they are compiled as one.
set(portable measures_test.cpp comparator_test.cpp blocking_test.cpp scorer_test.cpp
             rivals_test.cpp team_test.cpp)
set(libraries weft::linkage ${WEFT_CSV_LIBRARY})

set(CMAKE_UNITY_BUILD_BATCH_SIZE 9)

weft_add_gtest(linkage-host SOURCES ${portable} records_test.cpp model_file_test.cpp heap_test.cpp
               LIBRARIES ${libraries} weft_test_heap_watch)
if(WEFT_ENABLE_CUDA)
    weft_add_gtest(linkage-cuda PORTABLE ${portable} AT_ONCE 8 LIBRARIES ${libraries})
endif()
if(WEFT_ENABLE_VULKAN)
    weft_add_gtest(linkage-vulkan SOURCES ${portable} LIBRARIES ${libraries} weft::vulkan)
    weft_leave_unoptimised(linkage-vulkan)
endif()

find_package(GTest REQUIRED)
find_package(PNG REQUIRED)
include(GoogleTest)

# It runs the examples that lie beside it, as a user would.
add_executable(weft-test-examples examples.cpp
               link/reading_test.cpp link/refusing_test.cpp link/resolving_test.cpp
               link/rows_test.cpp link/writing_test.cpp)
target_compile_features(weft-test-examples PRIVATE cxx_std_20)
target_link_libraries(weft-test-examples PRIVATE GTest::gmock GTest::gtest_main PNG::PNG weft::weft
                      weft_example_common weft_warnings)
add_dependencies(weft-test-examples weft-info weft-collatz weft-fibonacci weft-ccl weft-wordcount
                 weft-regression weft-link weft-people)
target_compile_definitions(weft-test-examples PRIVATE
    WEFT_MPIEXEC="$<$<BOOL:${WEFT_ENABLE_MPI}>:${MPIEXEC_EXECUTABLE}>")
if(WEFT_ENABLE_VULKAN)
    add_dependencies(weft-test-examples weft-shader)
endif()
gtest_discover_tests(weft-test-examples TEST_PREFIX examples: DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                     PROPERTIES ${test_properties})

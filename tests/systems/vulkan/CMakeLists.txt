weft_add_gtest(vulkan-own LIBRARIES weft::vulkan weft::linalg SOURCES
    look_back_test.cpp devices_test.cpp faults_test.cpp limits_test.cpp shader_test.cpp
    shader_errors_test.cpp tracing_test.cpp maths_test.cpp groups_test.cpp sample_sort_test.cpp
    products_test.cpp)
weft_leave_unoptimised(vulkan-own)

# lavapipe's subgroups have 8 lanes, unless it is told otherwise.
foreach(lanes 4 16)
    math(EXPR bits "32 * ${lanes}")
    add_test(NAME vulkan:subgroups_of_${lanes}
             COMMAND weft-test-vulkan-own --gtest_filter=look_back.*:sample_sort.is_stable*:vulkan_groups.*subgroups*)
    set_tests_properties(vulkan:subgroups_of_${lanes} PROPERTIES ${test_properties}
        ENVIRONMENT "LP_NATIVE_VECTOR_WIDTH=${bits};WEFT_TEST_LANES=${lanes}"
        SKIP_REGULAR_EXPRESSION "SKIPPED")
endforeach()

weft_add_program(weft-test-vulkan-once SOURCES run_once.cpp LIBRARIES weft::vulkan)
add_test(NAME vulkan:caches COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/caches.sh $<TARGET_FILE:weft-test-vulkan-once>)
set_tests_properties(vulkan:caches PROPERTIES ${test_properties} SKIP_RETURN_CODE 77)

# A run in which the layers could not have spoken would prove nothing.
add_test(NAME vulkan:validation_is_on COMMAND weft-test-vulkan-once --break-a-rule)
set_tests_properties(vulkan:validation_is_on PROPERTIES
    PASS_REGULAR_EXPRESSION "Validation Error[^\n]*SYNC-HAZARD" SKIP_RETURN_CODE 77)

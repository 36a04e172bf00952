# Users' functors on avx2, beside plain loops. Only those get the flags for AVX2.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    return()
endif()
add_library(weft_plain_loops OBJECT functors/plain_loops.cpp functors/plain_maths.cpp)
add_library(weft_fast_maths OBJECT functors/plain_maths.cpp)
foreach(name weft_plain_loops weft_fast_maths)
    target_compile_features(${name} PRIVATE cxx_std_20)
    target_compile_options(${name} PRIVATE -O3 -mavx2)
    target_link_libraries(${name} PRIVATE weft_warnings)
endforeach()
target_compile_options(weft_fast_maths PRIVATE -ffast-math)
set_target_properties(weft_fast_maths PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

weft_add_program(weft-bench-functors SOURCES functors/main.cpp
                 LIBRARIES weft_contest weft_plain_loops weft_fast_maths)

# The examples' plumbing. Its headers hide these libraries, so that nvcc never parses them.
find_package(CLI11 REQUIRED)
find_package(Iconv REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_path(WEFT_UTF8PROC_DIR utf8proc.h REQUIRED)
find_library(WEFT_UTF8PROC_LIBRARY utf8proc REQUIRED)

add_library(weft_example_common STATIC
    command_line.cpp decoding.cpp files.cpp formats.cpp pictures.cpp signals.cpp text.cpp)
target_compile_features(weft_example_common PUBLIC cxx_std_20)
target_include_directories(weft_example_common SYSTEM PRIVATE ${WEFT_UTF8PROC_DIR})
target_link_libraries(weft_example_common PUBLIC weft::weft PRIVATE
    CLI11::CLI11 Iconv::Iconv PNG::PNG ZLIB::ZLIB ${WEFT_UTF8PROC_LIBRARY} weft_warnings)

add_library(weft_example_ranks STATIC ranks.cpp)
target_link_libraries(weft_example_ranks PUBLIC weft_example_common PRIVATE weft_warnings)
if(WEFT_ENABLE_MPI)
    target_compile_definitions(weft_example_ranks PRIVATE WEFT_EXAMPLES_WITH_MPI)
    target_link_libraries(weft_example_ranks PRIVATE weft::mpi)
endif()

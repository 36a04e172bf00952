cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(COMPONENT STREQUAL cuda)
    # One file sees cuda and the other does not, and both use weft::backend.
    enable_language(CUDA)
    set_source_files_properties(count_distinct.cpp PROPERTIES LANGUAGE CUDA)
endif()

if(WEFT_URL)
    include(FetchContent)
    FetchContent_Declare(weft GIT_REPOSITORY ${WEFT_URL} GIT_TAG main)
    FetchContent_MakeAvailable(weft)
elseif(COMPONENT STREQUAL weft)
    find_package(weft 0.1 REQUIRED)
else()
    find_package(weft 0.1 REQUIRED COMPONENTS ${COMPONENT})
endif()

add_executable(consumer ${SOURCES})
target_link_libraries(consumer PRIVATE weft::${COMPONENT})

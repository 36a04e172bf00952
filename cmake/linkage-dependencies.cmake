# Finds what the target weft::linkage links, and lists what is missing in weft_linkage_missing.
set(weft_linkage_missing "")
find_path(WEFT_UTF8PROC_DIR utf8proc.h)
find_library(WEFT_UTF8PROC_LIBRARY utf8proc)
if(NOT WEFT_UTF8PROC_DIR OR NOT WEFT_UTF8PROC_LIBRARY)
    list(APPEND weft_linkage_missing "utf8proc (libutf8proc-dev)")
endif()
find_package(nlohmann_json 3.9 CONFIG QUIET)
if(NOT nlohmann_json_FOUND)
    list(APPEND weft_linkage_missing "JSON for Modern C++ (nlohmann-json3-dev)")
endif()
list(JOIN weft_linkage_missing ", " weft_linkage_missing)

if(NOT weft_linkage_missing AND NOT TARGET weft::linkage_dependencies)
    add_library(weft::linkage_dependencies INTERFACE IMPORTED)
    target_include_directories(weft::linkage_dependencies INTERFACE ${WEFT_UTF8PROC_DIR})
    target_link_libraries(weft::linkage_dependencies INTERFACE
        ${WEFT_UTF8PROC_LIBRARY} nlohmann_json::nlohmann_json)
endif()

add_executable(weft-people people/main.cpp people/names.cpp people/person.cpp)
target_link_libraries(weft-people PRIVATE weft_example_common weft_warnings)
install(TARGETS weft-people)

if(weft_linkage_missing)
    message(WARNING "weft-link is left out: it needs ${weft_linkage_missing}")
    return()
endif()

# All that names no system.
add_library(weft_link_parts STATIC
    input/body.cpp input/cluster_files.cpp input/decision_files.cpp input/file_column.cpp
    input/flags.cpp input/header.cpp input/id_finder.cpp input/layout.cpp input/repeats.cpp
    input/row_ids.cpp input/rows.cpp input/sheet.cpp input/usual_names.cpp
    output/charts.cpp output/console.cpp output/csv_writer.cpp output/outcome.cpp
    output/pair_tables.cpp output/report.cpp output/report_clusters.cpp output/results.cpp
    output/row_tables.cpp output/shown_rows.cpp output/summary.cpp
    field_flags.cpp job.cpp options.cpp words.cpp)
target_link_libraries(weft_link_parts PUBLIC weft::linkage weft_example_ranks PRIVATE weft_warnings)
set_target_properties(weft_link_parts PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

weft_add_program(weft-link PORTABLE systems.cpp SOURCES main.cpp
                 LIBRARIES weft_link_parts weft_linkage_kernels ${weft_vulkan_kernels_if_enabled})
install(TARGETS weft-link)

# Installs the headers and the package for find_package(weft).
include(CMakePackageConfigHelpers)

set(weft_package_dir ${CMAKE_INSTALL_DATADIR}/cmake/weft)

install(DIRECTORY include/weft TYPE INCLUDE)
install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/weft)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/weft)

# One export a component, so that a user loads only the targets they ask for.
install(TARGETS weft EXPORT weft-targets)
install(EXPORT weft-targets NAMESPACE weft:: DESTINATION ${weft_package_dir})
foreach(component cuda vulkan linkage linalg mpi)
    install(TARGETS weft_${component} EXPORT weft-${component}-targets)
    install(EXPORT weft-${component}-targets NAMESPACE weft:: DESTINATION ${weft_package_dir})
endforeach()

write_basic_package_version_file(${PROJECT_BINARY_DIR}/weft-config-version.cmake
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/weft-config.cmake cmake/vulkan-dependencies.cmake cmake/linkage-dependencies.cmake
              cmake/linalg-dependencies.cmake cmake/mpi-dependencies.cmake
              ${PROJECT_BINARY_DIR}/weft-config-version.cmake
        DESTINATION ${weft_package_dir})

# The same for pkg-config. Paths count from the file, so the prefix may move.
file(RELATIVE_PATH weft_pc_to_include ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(weft_install_pc name requires flags libraries)
    configure_file(cmake/weft.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)
endfunction()
weft_install_pc(weft "tbb >= 2021" [[-I${includedir}]] "")
weft_install_pc(weft-cuda weft "-DWEFT_WITH_CUDA --expt-relaxed-constexpr --extended-lambda" "")
weft_install_pc(weft-vulkan "weft spirv glslang SPIRV-Tools spirv-cross-c-shared" -DWEFT_WITH_VULKAN
                -lglslang-default-resource-limits)
weft_install_pc(weft-linkage "weft libutf8proc nlohmann_json" "" "")
weft_install_pc(weft-linalg "weft eigen3 openblas lapacke" "" "")
weft_install_pc(weft-mpi weft "-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX" "") # mpicxx adds the rest

# `cpack` packs what would be installed. A project that includes weft keeps its own CPack settings.
if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_SOURCE_GENERATOR TGZ)
    set(CPACK_SOURCE_IGNORE_FILES /\\.git/ ${PROJECT_SOURCE_DIR}/build/ ${PROJECT_BINARY_DIR}/)
    set(CPACK_VERBATIM_VARIABLES ON)
    include(CPack)
endif()

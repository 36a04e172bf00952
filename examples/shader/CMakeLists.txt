weft_add_program(weft-shader SOURCES main.cpp LIBRARIES weft_example_common weft::vulkan)

# The program finds its shaders in ../share/weft/shaders, where it is built and where it is installed.
set(shaders ${PROJECT_BINARY_DIR}/share/weft/shaders)
foreach(name column merge relabel)
    configure_file(${name}.comp ${shaders}/${name}.comp COPYONLY)
endforeach()

find_program(WEFT_GLSLANG NAMES glslang glslangValidator REQUIRED)
add_custom_command(OUTPUT ${shaders}/fibonacci.comp.spv DEPENDS fibonacci.comp
    COMMAND ${WEFT_GLSLANG} --quiet -V ${CMAKE_CURRENT_SOURCE_DIR}/fibonacci.comp -o ${shaders}/fibonacci.comp.spv)
target_sources(weft-shader PRIVATE ${shaders}/fibonacci.comp.spv)

install(TARGETS weft-shader)
cmake_path(SET installed NORMALIZE ${CMAKE_INSTALL_BINDIR}/../share/weft)
install(DIRECTORY ${shaders} DESTINATION ${installed})

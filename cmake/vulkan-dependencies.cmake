# Finds what the target weft::vulkan links, and lists what is missing in weft_vulkan_missing.
# The Vulkan loader is not among it: that is opened at run time.
set(weft_vulkan_missing "")
find_path(WEFT_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include)
if(NOT WEFT_VULKAN_INCLUDE_DIR)
    list(APPEND weft_vulkan_missing "the Vulkan headers (libvulkan-dev)")
endif()
find_package(Threads QUIET)
find_package(SPIRV-Tools-opt CONFIG QUIET)
# Debian's glslang-dev ends the whole configuration if glslang-tools is missing, also when asked quietly.
find_program(WEFT_GLSLANG_TOOL glslangValidator HINTS $ENV{VULKAN_SDK}/bin)
if(NOT SPIRV-Tools-opt_FOUND)
    list(APPEND weft_vulkan_missing "SPIRV-Tools (spirv-tools)")
elseif(WEFT_GLSLANG_TOOL OR glslang_DIR OR NOT EXISTS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/cmake/glslang/glslang-config.cmake)
    find_package(glslang CONFIG QUIET)
endif()
if(NOT glslang_FOUND)
    list(APPEND weft_vulkan_missing "glslang (glslang-dev and glslang-tools)")
endif()
find_package(spirv_cross_c_shared CONFIG QUIET)
if(NOT spirv_cross_c_shared_FOUND)
    list(APPEND weft_vulkan_missing "SPIRV-Cross (libspirv-cross-c-shared-dev)")
endif()
list(JOIN weft_vulkan_missing ", " weft_vulkan_missing)

if(NOT weft_vulkan_missing AND NOT TARGET weft::vulkan_dependencies)
    add_library(weft::vulkan_dependencies INTERFACE IMPORTED)
    target_include_directories(weft::vulkan_dependencies INTERFACE ${WEFT_VULKAN_INCLUDE_DIR})
    target_link_libraries(weft::vulkan_dependencies INTERFACE
        glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits SPIRV-Tools-opt
        spirv-cross-c-shared ${CMAKE_DL_LIBS})
endif()

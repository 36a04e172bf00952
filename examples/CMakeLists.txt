add_subdirectory(common)

foreach(example info collatz fibonacci ccl wordcount)
    weft_add_program(weft-${example} PORTABLE ${example}.cpp
                     LIBRARIES weft_example_common ${weft_vulkan_if_enabled})
    install(TARGETS weft-${example})
endforeach()

add_subdirectory(link)

if(WEFT_ENABLE_VULKAN)
    add_subdirectory(shader)
endif()

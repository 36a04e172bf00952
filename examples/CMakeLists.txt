add_subdirectory(common)

foreach(example info collatz fibonacci ccl wordcount)
    weft_add_program(weft-${example} PORTABLE ${example}.cpp LIBRARIES weft_example_common)
    install(TARGETS weft-${example})
endforeach()

# clang, for Windows, with the libraries of Debian's MinGW. g++ misaligns AVX's vectors on that stack.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER clang-19)
set(CMAKE_CXX_COMPILER clang++-19)
set(CMAKE_C_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_CXX_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# clang does not find the variant with POSIX threads by itself.
file(GLOB runtime /usr/lib/gcc/x86_64-w64-mingw32/*-posix)
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES
    ${runtime}/include/c++ ${runtime}/include/c++/x86_64-w64-mingw32 ${runtime}/include/c++/backward)
foreach(kind EXE SHARED)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld -L${runtime} -pthread")
endforeach()

# clang 19 and MinGW-w64 10 both define this function.
add_compile_definitions(__INTRINSIC_DEFINED___cpuidex)
# This libstdc++ has g++'s thread-local storage.
add_compile_options(-femulated-tls -Wno-cpp)

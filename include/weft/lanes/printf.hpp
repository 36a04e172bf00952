// Makes it an error to pass a lane value to `printf` and its family.
//
// clang refuses any such class as a variadic argument, but g++ passes its address and says nothing.
// Only an overload can stop that, and it must stand wherever the C function is declared.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/systems.hpp>
#include <weft/lanes/varying.hpp>

#include <cstdio>

#ifndef __clang__

#define WEFT_REFUSE_LANES(name)                                                                    \
    namespace weft::detail::refused {                                                              \
    template <class... Arguments>                                                                  \
        requires(is_varying<Arguments> || ...)                                                     \
    WEFT_HD int name(const Arguments&...) {                                                        \
        static_assert(never<Arguments...>,                                                         \
                      "a lane value is not one number, so " #name " cannot take it: write "        \
                      "weft::print(\"x is {}\", x)");                                              \
        return 0;                                                                                  \
    }                                                                                              \
    }                                                                                              \
    using weft::detail::refused::name;                                                             \
    namespace std {                                                                                \
    using weft::detail::refused::name;                                                             \
    }

WEFT_REFUSE_LANES(printf)
WEFT_REFUSE_LANES(fprintf)
WEFT_REFUSE_LANES(sprintf)
WEFT_REFUSE_LANES(snprintf)

#undef WEFT_REFUSE_LANES

#endif

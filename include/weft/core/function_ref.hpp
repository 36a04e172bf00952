#pragma once

#include <concepts>
#include <utility>

namespace weft::detail {

/// A reference to a callable that returns nothing, so that the code which calls it is compiled only
/// once. C++26 has it as `std::function_ref`.
template <class... Arguments>
class function_ref {
public:
    template <class F>
        requires(!std::same_as<F, function_ref>)
    function_ref(const F& f)
        : callable_(&f), call_([](const void* erased, Arguments... arguments) {
              (*static_cast<const F*>(erased))(std::forward<Arguments>(arguments)...);
          }) {}

    void operator()(Arguments... arguments) const {
        call_(callable_, std::forward<Arguments>(arguments)...);
    }

private:
    const void* callable_;
    void (*call_)(const void*, Arguments...);
};

} // namespace weft::detail

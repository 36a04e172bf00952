// A level of the user's own.
#pragma once

#include <weft/dispatch/system_list.hpp>
#include <weft/lanes.hpp>
#include <weft/linkage/compare/pass.hpp>
#include <weft/linkage/level.hpp>

#include <any>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace weft::linkage {
namespace detail {

template <class F>
struct passes_custom {
    F f;
    u32 level;

    template <class Text>
    WEFT_HD typename Text::word operator()(const Text& a, const Text& b) const {
        return select(cast<bool>(f(a, b)), level, u32{missing_level});
    }
};

/// A functor, compiled for each system of the file that supplied it.
class custom_test {
public:
    template <class System, class F>
    void compile_for(const F& f) {
        passes_[System::name] = pass<System>([f](const field_batch<System>& batch, u32 level) {
            run_pass(batch, level, passes_custom<F>{f, level});
        });
    }

    bool runs_on(std::string_view system) const { return passes_.contains(system); }

    template <class System>
    void run(const field_batch<System>& batch, u32 level) const {
        std::any_cast<const pass<System>&>(passes_.at(System::name))(batch, level);
    }

private:
    template <class System>
    using pass = std::function<void(const field_batch<System>&, u32)>;

    std::map<std::string_view, std::any> passes_;
};

} // namespace detail

inline namespace WEFT_SYSTEM_SET {

/// The level of the pairs for which `f(a, b)` holds. `f` is a lanewise functor of two `text`s,
/// neither of which is missing. It can call the measures.
template <class F>
level custom_level(std::string name, const F& f) {
    const auto test = std::make_shared<detail::custom_test>();
    weft::detail::for_each_built_system(
        [&]<class System>(System) { test->compile_for<System>(f); });
    return {level::is_custom, 0, std::move(name), test};
}

} // namespace WEFT_SYSTEM_SET
} // namespace weft::linkage

// A whole program, for what happens before and after main, and on a processor without AVX2.
// It prints each system that it ran on.
#include <weft/weft.hpp>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <functional>

namespace {

struct halve {
    using is_lanewise = void;

    template <class U>
    WEFT_HD U operator()(U x) const {
        weft::while_([&] { return x > 0u && x % 2u == 0u; }, [&] { x /= 2u; });
        return x;
    }
};

/// Made before main, and so before its system starts; used again while the program ends.
template <class System>
struct lasting {
    weft::allocation<System, unsigned> values;

    ~lasting() {
        if constexpr (weft::host_system<System>) {
            if (!values.empty() && !sums_right()) std::_Exit(2);
        }
    }

    /// The odd parts of 1 to 2^16 sum to (4^16 + 2) / 3.
    bool sums_right() const noexcept {
        try {
            return weft::parallel<System>::sum(values.begin(), values.size()) == 1431655766u;
        } catch (const std::exception&) {
            return false;
        }
    }
};

template <class System>
lasting<System> state;

template <class System>
bool works(System) {
    using par = weft::parallel<System>;
    auto& values = state<System>.values;
    values.resize(1 << 16);
    par::transform(weft::counting_iterator(1u), values.size(), values.begin(), halve{});
    par::sort(values);

    static weft::allocation<System, unsigned> odd(values.size()), counts(values.size());
    const std::size_t runs =
        par::run_length_encode(values.begin(), values.size(), odd.begin(), counts.begin());
    par::inclusive_scan(counts.begin(), runs, counts.begin(), std::plus<>{});
    return runs == 1 << 15 && weft::to_vector(counts.subspan(runs - 1, 1))[0] == 1 << 16 &&
           state<System>.sums_right();
}

} // namespace

int main() try {
    std::printf("ran on");
    for (const weft::backend& backend : weft::backend::available()) {
        if (!backend.visit([](auto system) { return works(system); })) return 1;
        std::printf(" %s", backend.name().c_str());
    }
    std::puts("");
    return 0;
} catch (const std::exception& failure) {
    std::puts(failure.what());
    return 1;
}

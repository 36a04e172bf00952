// The sorts of cuda and vulkan beside CUB's, on a grid of sizes and distributions.
#include "../contest.hpp"
#include "../cub_peer.cuh"
#include "keys.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>

namespace bench {
namespace {

constexpr std::size_t most_rows = std::size_t{1} << 28;

/// Room for the largest input, which all cells of a system share.
template <class System>
struct table {
    weft::allocation<System, u64> keys = weft::allocation<System, u64>(most_rows);
    weft::allocation<System, u32> values = weft::allocation<System, u32>(most_rows);

    template <class Key>
    weft::pointer<System, Key> keys_as(std::size_t n) {
        return {reinterpret_cast<Key*>(keys.data()), n};
    }
};

/// cuda makes all keys. vulkan gets them through the host, and keeps the last.
struct inputs {
    table<weft::cuda> on_cuda, spare;
    weft::allocation<weft::cuda, std::uint8_t> storage;
#if WEFT_HAS_VULKAN
    table<weft::vulkan> on_vulkan, kept;
    std::string kept_name;
#endif
};

template <class Key>
struct cell {
    inputs* all;
    grid_key<Key> key;
    std::string name;
    bool has_values;

    template <class System>
    void prepare(table<System>& own) const {
        using par = weft::parallel<System>;
        const std::size_t n = key.n;
        const auto generate = [&](table<weft::cuda>& to) {
            weft::parallel<weft::cuda>::transform(weft::counting_iterator<u64>(0), n,
                                                  to.keys_as<Key>(n).begin(), key);
        };
        if constexpr (std::is_same_v<System, weft::cuda>) {
            generate(own);
        } else {
#if WEFT_HAS_VULKAN
            const std::string wanted = name + name_of<Key> + std::to_string(n);
            if (std::exchange(all->kept_name, wanted) != wanted) {
                generate(all->spare);
                weft::copy(all->spare.keys_as<Key>(n), all->kept.keys_as<Key>(n));
            }
            weft::copy(all->kept.keys_as<Key>(n), own.template keys_as<Key>(n));
#endif
        }
        if (has_values)
            par::transform(weft::counting_iterator(0u), n, own.values.begin(), std::identity{});
        par::synchronize();
    }

    template <class System>
    void enter_as(std::string contender, table<System>& own, std::function<void()> run) const {
        const auto digest = [*this, &own] {
            using word = std::conditional_t<sizeof(Key) == 4, u32, u64>;
            return digest_of(own.template keys_as<word>(key.n), key.n) +
                   (has_values ? 3 * digest_of(own.values.subspan(0), key.n) : 0);
        };
        enter({name + (has_values ? ", pairs" : ""), name_of<Key>, key.n, std::move(contender),
               [*this, &own] { prepare(own); }, std::move(run), digest});
    }

    template <class System>
    void enter_weft(table<System>& own) const {
        enter_as(std::string(System::name), own, [*this, &own] {
            using par = weft::parallel<System>;
            if (has_values)
                par::sort_by_key(own.template keys_as<Key>(key.n), own.values.subspan(0, key.n));
            else
                par::sort(own.template keys_as<Key>(key.n));
            par::synchronize();
        });
    }

    /// Where CUB leaves its result in the spare columns, the tables trade places.
    void enter_cub() const {
        const auto sort = [*this](void* storage, std::size_t& bytes) {
            const int n = static_cast<int>(key.n);
            cub::DoubleBuffer<Key> keys(all->on_cuda.keys_as<Key>(key.n).data(),
                                        all->spare.keys_as<Key>(key.n).data());
            cub::DoubleBuffer<u32> values(all->on_cuda.values.data(), all->spare.values.data());
            check(has_values ? cub::DeviceRadixSort::SortPairs(storage, bytes, keys, values, n)
                             : cub::DeviceRadixSort::SortKeys(storage, bytes, keys, n));
            return keys.selector == 1;
        };
        std::size_t needed = 1;
        sort(nullptr, needed);
        all->storage.resize(std::max(needed, all->storage.size()));
        enter_as("CUB", all->on_cuda, [all = all, sort] {
            std::size_t bytes = all->storage.size();
            if (sort(all->storage.data(), bytes)) std::swap(all->on_cuda, all->spare);
            check(cudaStreamSynchronize(nullptr));
        });
    }
};

template <class Key>
void enter_grid(inputs& all) {
    for (const std::size_t n : grid_sizes)
        for (const auto& [shape, name] : distributions_of<Key>())
            for (const bool has_values : {false, true}) {
                const cell<Key> own{&all, {shape, n}, name, has_values};
                own.enter_cub();
                own.enter_weft(all.on_cuda);
#if WEFT_HAS_VULKAN
                own.enter_weft(all.on_vulkan);
#endif
            }
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    return bench::run_contest(argc, argv, {"sorts-gpu", bench::yardstick::median, "", "CUB"}, [] {
        auto& all = bench::make_owned<bench::inputs>();
        bench::enter_grid<bench::u32>(all);
        bench::enter_grid<bench::u64>(all);
        bench::enter_grid<float>(all);
        bench::enter_grid<double>(all);
        return weft::parallel<weft::cuda>::capabilities().device;
    });
}

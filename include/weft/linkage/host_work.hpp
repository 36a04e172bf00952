// Large arrays on the host, and loops over them on its threads.
#pragma once

#include <weft/core/function_ref.hpp>
#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <new>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// Takes the host system's memory, which comes in huge pages, and leaves new elements unset. So the
/// threads that fill an array are also those that fault it in.
template <class T>
struct bulk_allocator {
    using value_type = T;
    using host = weft::detail::driver<weft::detail::plain_host>;

    bulk_allocator() = default;
    template <class U>
    bulk_allocator(const bulk_allocator<U>&) {}

    T* allocate(std::size_t n) {
        return static_cast<T*>(is_small(n) ? ::operator new(n * sizeof(T))
                                           : host::allocate(n * sizeof(T)));
    }

    void deallocate(T* first, std::size_t n) {
        void* const data = static_cast<void*>(first);
        is_small(n) ? ::operator delete(data) : host::deallocate(data);
    }

    template <class U>
    void construct(U* place) {
        ::new (static_cast<void*>(place)) U;
    }

    bool operator==(const bulk_allocator&) const = default;

private:
    static bool is_small(std::size_t n) { return n * sizeof(T) < tuning::least_bulk_bytes; }
};

/// A vector whose `resize` and whose constructor from a size **do not initialise**.
template <class T>
using bulk = std::vector<T, bulk_allocator<T>>;

/// Calls `run(0)` to `run(n - 1)`. Of several calls that throw, the first is heard.
inline void in_parallel(std::size_t n, weft::detail::function_ref<std::size_t> run) {
    std::vector<std::exception_ptr> failures(n);
    weft::detail::on_host_threads(n, [&](std::size_t k) {
        try {
            run(k);
        } catch (...) {
            failures[k] = std::current_exception();
        }
    });
    for (const std::exception_ptr& failure : failures)
        if (failure) std::rethrow_exception(failure);
}

/// The numbers below `n`, in stretches that do not depend on the threads.
struct chunking {
    std::size_t n, size = tuning::items_per_chunk;

    std::size_t count() const { return divide_up(n, size); }

    /// Calls `visit(chunk, first, end)` for each.
    template <class Visit>
    void for_each(const Visit& visit) const {
        in_parallel(count(), [&](std::size_t chunk) {
            visit(chunk, chunk * size, std::min(n, (chunk + 1) * size));
        });
    }

    /// A `T` for each chunk, which starts as `empty` and gets `add(T&, i)` for each of its numbers.
    template <class T, class Add>
    std::vector<T> collect(const Add& add, const T& empty = {}) const {
        std::vector<T> results(count());
        for_each([&](std::size_t chunk, std::size_t first, std::size_t end) {
            T own = empty; // apart from its neighbours' cache lines
            for (std::size_t i = first; i < end; ++i)
                add(own, i);
            results[chunk] = std::move(own);
        });
        return results;
    }
};

/// `value(0)` to `value(n - 1)`.
template <class T, class Value>
bulk<T> tabulated(std::size_t n, const Value& value) {
    bulk<T> made(n);
    chunking{n}.for_each([&](std::size_t, std::size_t first, std::size_t end) {
        for (std::size_t i = first; i < end; ++i)
            made[i] = value(i);
    });
    return made;
}

template <class T>
bulk<T> filled(std::size_t n, T value) {
    return tabulated<T>(n, [value](std::size_t) { return value; });
}

/// 0, and then the running totals of `size(0)` to `size(n - 1)`.
template <class Size>
std::vector<std::size_t> offsets_of(std::size_t n, const Size& size) {
    std::vector<std::size_t> offsets(n + 1);
    for (std::size_t k = 0; k < n; ++k)
        offsets[k + 1] = offsets[k] + size(k);
    return offsets;
}

/// The elements of the ranges `part(0)` to `part(n - 1)`, end to end.
template <class T, class Part>
bulk<T> concatenated(std::size_t n, const Part& part) {
    const auto offsets = offsets_of(n, [&](std::size_t k) { return part(k).size(); });
    bulk<T> all(offsets.back());
    in_parallel(n, [&](std::size_t k) { std::ranges::copy(part(k), all.data() + offsets[k]); });
    return all;
}

/// The numbers below `n` for which `holds`, in order.
template <class Test>
bulk<u32> selected(std::size_t n, const Test& holds) {
    const auto found = chunking{n}.collect<bulk<u32>>([&](bulk<u32>& own, std::size_t i) {
        if (holds(i)) own.push_back(static_cast<u32>(i));
    });
    return concatenated<u32>(found.size(), [&](std::size_t k) -> auto& { return found[k]; });
}

/// Like `concatenated`, for lists of offsets, each from 0 to its total: one such list for the
/// whole.
template <class T, class Part>
bulk<T> chained_offsets(std::size_t n, const Part& part) {
    const auto places = offsets_of(n, [&](std::size_t k) { return part(k).size() - 1; }),
               bases = offsets_of(n, [&](std::size_t k) { return part(k).back(); });
    bulk<T> all(places.back() + 1);
    all[0] = 0;
    in_parallel(n, [&](std::size_t k) {
        std::transform(part(k).begin() + 1, part(k).end(), all.data() + places[k] + 1,
                       [base = bases[k]](T offset) { return static_cast<T>(base + offset); });
    });
    return all;
}

} // namespace weft::linkage::detail

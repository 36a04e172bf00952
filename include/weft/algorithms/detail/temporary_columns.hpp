// Temporary room for the elements of any iterator.
#pragma once

#include <weft/core/iterators.hpp>
#include <weft/core/temporary.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft::detail {

template <class System, class T>
class temporary_columns {
public:
    explicit temporary_columns(std::size_t n) : memory_(n) {}
    auto begin() { return memory_.view().begin(); }

private:
    temporary<System, T> memory_;
};

/// Only the host takes such elements as strings.
template <class System, class T>
    requires(!std::is_trivially_copyable_v<T> && !is_tuple<T>)
class temporary_columns<System, T> : public std::vector<T> {
public:
    explicit temporary_columns(std::size_t n) : std::vector<T>(n) {}
};

/// Each field of a row has a column of its own.
template <class System, class... Fields>
class temporary_columns<System, std::tuple<Fields...>> {
public:
    explicit temporary_columns(std::size_t n) : fields_(((void)sizeof(Fields), n)...) {}
    auto begin() {
        return std::apply([](auto&... field) { return make_zip_iterator(field.begin()...); },
                          fields_);
    }

private:
    std::tuple<temporary_columns<System, Fields>...> fields_;
};

/// The iterator over such room.
template <class System, class T>
using columns_of = decltype(std::declval<temporary_columns<System, T>&>().begin());

} // namespace weft::detail

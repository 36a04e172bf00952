// Iterators that take the elements of another in a different order. They can be written if it can.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterator_facade.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace weft {

/// `source[k]` for each `k` of `map`, which must lie within the source.
template <class Source, class Map>
class permutation_iterator : public detail::iterator_facade<permutation_iterator<Source, Map>> {
    using index = std::iter_value_t<Map>;
    static_assert(std::is_integral_v<index>, "a map holds integers");

public:
    using value_type = std::iter_value_t<Source>;
    using reference = std::iter_reference_t<Source>;

    permutation_iterator() = default;
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD permutation_iterator(Source source, Map map) : source_(source), map_(map) {}

    WEFT_HD const Source& base() const { return source_; }
    WEFT_HD const Map& map() const { return map_; }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD reference operator[](std::ptrdiff_t i) const {
        return source_[static_cast<std::ptrdiff_t>(static_cast<index>(map_[i]))];
    }
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD void advance(std::ptrdiff_t n) { map_ += n; }
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD std::ptrdiff_t distance_from(const permutation_iterator& other) const {
        return map_ - other.map_;
    }

private:
    Source source_{};
    Map map_{};
};

/// `base[0]`, `base[stride]`, `base[2 * stride]`, and so on. The stride may be negative.
template <class Iterator>
class strided_iterator : public detail::iterator_facade<strided_iterator<Iterator>> {
public:
    using value_type = std::iter_value_t<Iterator>;
    using reference = std::iter_reference_t<Iterator>;

    strided_iterator() = default;
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD strided_iterator(Iterator base, std::ptrdiff_t stride) : base_(base), stride_(stride) {}

    /// It stays where it is, since the end of the elements may lie past the end of their memory.
    WEFT_HD const Iterator& base() const { return base_; }
    WEFT_HD std::ptrdiff_t stride() const { return stride_; }
    /// How many strides the iterator has moved.
    WEFT_HD std::ptrdiff_t position() const { return position_; }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD reference operator[](std::ptrdiff_t i) const {
        return base_[(position_ + i) * stride_];
    }
    WEFT_HD void advance(std::ptrdiff_t n) { position_ += n; }
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD std::ptrdiff_t distance_from(const strided_iterator& other) const {
        return (stride_ != 0 ? (base_ - other.base_) / stride_ : 0) + position_ - other.position_;
    }

private:
    Iterator base_{};
    std::ptrdiff_t stride_ = 1, position_ = 0;
};

/// The elements before `end`, from the last to the first.
template <class Iterator>
class reverse_iterator : public detail::iterator_facade<reverse_iterator<Iterator>> {
public:
    using value_type = std::iter_value_t<Iterator>;
    using reference = std::iter_reference_t<Iterator>;

    reverse_iterator() = default;
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD explicit reverse_iterator(Iterator end) : base_(end) {}

    WEFT_HD const Iterator& base() const { return base_; }

    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD reference operator[](std::ptrdiff_t i) const { return base_[-1 - i]; }
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD void advance(std::ptrdiff_t n) { base_ -= n; }
    WEFT_HOST_CALLS_ALLOWED
    WEFT_HD std::ptrdiff_t distance_from(const reverse_iterator& other) const {
        return other.base_ - base_;
    }

private:
    Iterator base_{};
};

/// Without this, reversing a `reverse_iterator` would only copy it.
template <class Iterator>
reverse_iterator(reverse_iterator<Iterator>) -> reverse_iterator<reverse_iterator<Iterator>>;

template <class Source, class Map>
permutation_iterator<Source, Map> make_permutation_iterator(Source source, Map map) {
    return {source, map};
}

template <class Iterator>
strided_iterator<Iterator> make_strided_iterator(Iterator base, std::ptrdiff_t stride) {
    return {base, stride};
}

template <class Iterator>
reverse_iterator<Iterator> make_reverse_iterator(Iterator end) {
    return reverse_iterator<Iterator>(end);
}

} // namespace weft

// Many short strings, without a heap block for each.
#pragma once

#include <weft/linkage/host_work.hpp>
#include <weft/linkage/ragged.hpp>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

namespace weft::linkage {

/// Strings end to end. Each takes its bytes and eight more.
class packed_strings {
public:
    packed_strings() = default;
    explicit packed_strings(detail::ragged<char> strings)
        : bytes_(std::move(strings.items)), starts_(std::move(strings.firsts)) {}

    /// The strings of `part(0)` to `part(n - 1)`, each of which is a `packed_strings`.
    template <class Part>
    static packed_strings joined(std::size_t n, const Part& part) {
        packed_strings all;
        all.bytes_ =
            detail::concatenated<char>(n, [&](std::size_t k) { return std::span(part(k).bytes_); });
        all.starts_ = detail::chained_offsets<std::size_t>(
            n, [&](std::size_t k) { return std::span(part(k).starts_); });
        return all;
    }

    std::size_t size() const { return starts_.size() - 1; }
    bool empty() const { return size() == 0; }

    /// The view lasts until a string is added.
    std::string_view operator[](std::size_t i) const {
        return {bytes_.data() + starts_[i], starts_[i + 1] - starts_[i]};
    }

    void push_back(std::string_view text) {
        add_bytes(text);
        starts_.push_back(bytes_.size());
    }

    void append(const packed_strings& more) {
        for (std::size_t i = 0, n = more.size(); i < n; ++i)
            push_back(more[i]);
    }

private:
    void add_bytes(std::string_view text) {
        const std::size_t before = bytes_.size();
        detail::bulk<char> old; // the text may lie in it
        if (before + text.size() > bytes_.capacity()) {
            old.reserve(2 * before + text.size());
            old.resize(before);
            std::ranges::copy(bytes_, old.begin());
            old.swap(bytes_);
        }
        bytes_.resize(before + text.size());
        std::ranges::copy(text, bytes_.data() + before);
    }

    detail::bulk<char> bytes_;
    detail::bulk<std::size_t> starts_{0};
};

} // namespace weft::linkage

// Many short strings, without a heap block for each.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace weft::linkage {

/// Strings end to end. Each takes its bytes and eight more.
class packed_strings {
public:
    std::size_t size() const { return starts_.size() - 1; }
    bool empty() const { return size() == 0; }

    /// The view lasts until a string is added.
    std::string_view operator[](std::size_t i) const {
        return {bytes_.data() + starts_[i], starts_[i + 1] - starts_[i]};
    }

    void push_back(std::string_view text) {
        bytes_ += text;
        starts_.push_back(bytes_.size());
    }

    void append(const packed_strings& more) {
        for (std::size_t i = 1; i <= more.size(); ++i)
            starts_.push_back(bytes_.size() + more.starts_[i]);
        bytes_ += more.bytes_;
    }

private:
    std::string bytes_;
    std::vector<std::size_t> starts_{0};
};

} // namespace weft::linkage

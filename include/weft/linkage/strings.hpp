// Fuzzy matching on its own.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/batch_sizer.hpp>
#include <weft/linkage/text/dictionary.hpp>
#include <weft/linkage/text/edit_distance.hpp>
#include <weft/linkage/text/jaro.hpp>
#include <weft/linkage/text/table.hpp>
#include <weft/linkage/text/text.hpp>
#include <weft/linkage/text/unicode.hpp>
#include <weft/linkage/text/words.hpp>
#include <weft/parallel.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

namespace weft::linkage {
namespace detail {

struct larger_index {
    using is_lanewise = void;

    template <class Pair>
    WEFT_HD auto operator()(const Pair& pair) const {
        using index =
            std::make_unsigned_t<weft::detail::common_of<std::tuple_element_t<0, Pair>,
                                                         std::tuple_element_t<1, Pair>, int>>;
        return weft::max(cast<index>(std::get<0>(pair)), cast<index>(std::get<1>(pair)));
    }
};

template <class System, class Measure, class Result>
struct measure_pair {
    using is_lanewise = void;
    table_view<System> table;
    Measure measure;

    template <class Job>
    WEFT_HD auto operator()(const Job& job) const {
        const auto& [slot, left, right] = job;
        using side = text<System, lane<u32, Job>>;
        const auto result =
            measure(side{table, cast<u32>(left), slot}, side{table, cast<u32>(right), slot});
        if constexpr (std::same_as<decltype(result), const fraction<lane<u32, Job>>>) {
            static_assert(std::is_floating_point_v<Result>,
                          "a similarity is written to float or double");
            return result.template value<Result>();
        } else {
            return result;
        }
    }
};

} // namespace detail

/// UTF-8 strings on a system, to be measured in pairs. They are compared as given, character by
/// character; `normalise` them first to ignore case and spelling of accents.
template <class System>
class strings {
public:
    explicit strings(const std::vector<std::string>& utf8)
        : size_(utf8.size()), values_(dictionary_of(utf8)), table_(*values_) {}

    std::size_t size() const { return size_; }

    /// `out[i] = f(left[i], right[i])`, for `n` pairs of indices. `f` is `levenshtein`, `jaro`,
    /// `jaro_winkler`, `token_overlap`, `sounds_alike`, or a lanewise functor of two `text`s.
    template <iterator_on<System> Left, iterator_on<System> Right, output_on<System> Out,
              class Measure>
    void measure(Left left, Right right, std::size_t n, Out out, Measure f,
                 batch_sizer sizer = {}) const {
        using par = parallel<System>;
        const std::uint64_t largest =
            par::reduce(transform_iterator(zip_iterator(left, right), detail::larger_index{}), n,
                        0u, maximum{});
        if (n > 0 && largest >= size_)
            throw invalid_argument(
                detail::message("measure: there is no string ", largest, " among the ", size_));

        const std::size_t words = table_.scratch_words();
        const std::size_t batch =
            words > 0 ? sizer.batch_size<System>(4 * words) : std::size_t{INT32_MAX};
        allocation<System, std::uint32_t> scratch(std::min(batch, n) * words);
        const detail::measure_pair<System, Measure, weft::detail::value_of<Out>> each{
            table_.view(scratch), f};
        for (std::size_t done = 0; done < n; done += batch) {
            const auto offset = static_cast<std::ptrdiff_t>(done);
            par::transform(zip_iterator(counting_iterator(0u), left + offset, right + offset),
                           std::min(batch, n - done), out + offset, each);
        }
    }

private:
    static std::shared_ptr<const detail::dictionary>
    dictionary_of(const std::vector<std::string>& utf8) {
        const auto chunks = detail::value_list::chunks_of(utf8.size(), [&](std::size_t i) {
            try {
                const std::u32string codes = detail::decode(utf8[i]);
                return detail::value{codes, detail::is_space, detail::soundex(codes)};
            } catch (const invalid_argument& cause) {
                throw invalid_argument(detail::message("string ", i, ": ", cause.what()));
            }
        });
        std::vector<std::uint32_t> all(utf8.size());
        std::iota(all.begin(), all.end(), 0);
        return std::make_shared<detail::dictionary>(detail::value_list::joined(chunks), all);
    }

    std::size_t size_;
    std::shared_ptr<const detail::dictionary> values_;
    detail::value_table<System> table_;
};

} // namespace weft::linkage

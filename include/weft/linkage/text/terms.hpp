// Texts as TF-IDF vectors of their words and 3-grams.
#pragma once

#include <weft/dispatch/host_threads.hpp>
#include <weft/linkage/base.hpp>
#include <weft/linkage/ranks/gather.hpp>
#include <weft/linkage/text/unicode.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::linkage::detail {

/// A vector is a sorted list of words, each with a term's hash above its weight. Its length is
/// `unit`, so the dot product of two is their cosine in steps of 1 / `unit`².
class term_vectors {
public:
    static constexpr u32 weight_bits = 10, unit = (1u << weight_bits) - 1;

    std::vector<u32> firsts{0}; ///< Of each vector, and then the end.
    std::vector<u32> terms;
    std::vector<u32> texts_with; ///< By hash: the texts of all ranks that have the term.

    term_vectors() = default;

    /// One vector for each text, weighted by the rarity of its terms. `counted` has the texts that
    /// no earlier rank has, which are this rank's part of `all`.
    term_vectors(std::span<const std::string_view> texts, std::span<const u32> counted,
                 const share& all) {
        std::size_t bytes = 0;
        for (const u32 k : counted)
            bytes += texts[k].size();
        bytes = sum_over(all.ranks(), bytes);
        const bool with_grams = bytes <= tuning::longest_title * all.total();
        texts_with.resize(std::clamp<std::size_t>(std::bit_ceil(4 * bytes), tuning::fewest_hashes,
                                                  1u << (32 - weight_bits)));

        std::vector<std::vector<u32>> hashes(texts.size());
        weft::detail::on_host_threads(texts.size(), [&, this](std::size_t k) {
            hashes[k] = hashes_of(texts[k], with_grams);
        });
        for (const std::vector<u32>& own : hashes) {
            if (terms.size() + own.size() > INT32_MAX)
                throw invalid_argument(message("a field has more than ", INT32_MAX, " terms"));
            terms.insert(terms.end(), own.begin(), own.end());
            firsts.push_back(static_cast<u32>(terms.size()));
        }
        std::vector<u64> holders(texts_with.size());
        for (const u32 k : counted)
            for (const u32 hash : (*this)[k])
                ++holders[hash];
        add_up(all.ranks(), holders);
        std::ranges::copy(holders, texts_with.begin());
        weft::detail::on_host_threads(size(), [&, this](std::size_t k) { weigh(k, all.total()); });
    }

    /// Vectors that other ranks have made.
    explicit term_vectors(const ragged<u32>& given)
        : firsts(given.firsts.begin(), given.firsts.end()),
          terms(given.items.begin(), given.items.end()) {}

    std::size_t size() const { return firsts.size() - 1; }

    std::span<const u32> operator[](std::size_t k) const {
        return {terms.data() + firsts[k], terms.data() + firsts[k + 1]};
    }

    /// The largest share of either's squared length that lies in terms which the other has too.
    static double containment(std::span<const u32> a, std::span<const u32> b) {
        u32 in_a = 0, in_b = 0;
        for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
            const u32 x = a[i], y = b[j];
            if (x >> weight_bits == y >> weight_bits) {
                in_a += (x & unit) * (x & unit);
                in_b += (y & unit) * (y & unit);
            }
            i += x >> weight_bits <= y >> weight_bits ? 1 : 0;
            j += y >> weight_bits <= x >> weight_bits ? 1 : 0;
        }
        return static_cast<double>(std::max(in_a, in_b)) / (unit * unit);
    }

private:
    static bool has_digit(std::u32string_view term) {
        return term.find_first_of(U"0123456789") != term.npos;
    }

    /// Each word, and the 3-grams of each between spaces. Those across a space count too where it
    /// may be none, as in "CLI 8B" and "Q Vento". Ideographs count singly and in twos instead.
    std::vector<u32> hashes_of(std::string_view text, bool with_grams) const {
        std::vector<u32> found;
        const auto add = [&](std::u32string_view term, u32 seed) {
            // The lowest bit tells whether it has a digit.
            found.push_back((hash_of(term, seed) << 1 | (has_digit(term) ? 1 : 0)) &
                            static_cast<u32>(texts_with.size() - 1));
        };
        const auto add_grams = [&](std::u32string_view codes) {
            for (std::size_t i = 0; i + 3 <= codes.size(); ++i)
                add(codes.substr(i, 3), 1);
        };
        std::u32string codes, before;
        while (!text.empty())
            codes += take_character(text);
        bool was_loose = false;
        const auto parts_words = [](char32_t code) {
            return code == U' ' || code == U';' || is_ideograph(code);
        };
        for (const std::u32string& word : split(codes, parts_words)) {
            if (found.size() >= tuning::most_terms) break;
            add(word, 2);
            if (!with_grams) continue;
            add_grams(std::u32string(1, U' ').append(word, 0, tuning::most_terms).append(1, U' '));
            const bool is_loose = word.size() <= 2 || has_digit(word);
            if (!before.empty() && (is_loose || was_loose)) add_grams(before.append(word, 0, 2));
            before = word.substr(word.size() - std::min<std::size_t>(word.size(), 2));
            was_loose = is_loose;
        }
        for (std::size_t i = 0; i < codes.size() && found.size() < tuning::most_terms; ++i)
            for (std::size_t n = 1;
                 n <= 2 && i + n <= codes.size() && is_ideograph(codes[i + n - 1]); ++n)
                add(std::u32string_view(codes).substr(i, n), 2);
        std::ranges::sort(found);
        found.erase(std::unique(found.begin(), found.end()), found.end());
        return found;
    }

    void weigh(std::size_t k, std::size_t texts) {
        const std::span own(terms.data() + firsts[k], terms.data() + firsts[k + 1]);
        const auto rarity = [&](u32 hash) {
            // A term of one text alone cannot be shared, and so is no rarer than one of two.
            return ((hash & 1) != 0 ? tuning::weight_of_digits : 1) *
                   std::pow(
                       std::log(1 + static_cast<double>(texts) / std::max(texts_with[hash], 2u)),
                       tuning::idf_power);
        };
        double squares = 0;
        for (const u32 hash : own)
            squares += rarity(hash) * rarity(hash);
        for (u32& term : own)
            term = term << weight_bits |
                   static_cast<u32>(std::lround(unit * rarity(term) / std::sqrt(squares)));
    }
};

} // namespace weft::linkage::detail

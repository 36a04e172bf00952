// The most frequent words of a text: find the words, sort equal ones together, and count the runs.
#include "common/example.hpp"
#include "common/text.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace {

// The text is words between spaces, and a word is known by the offset at which it starts.

template <class System>
using column = weft::allocation<System, std::uint64_t>;

/// A distinct word. Results list the most frequent first, and ties in order of appearance.
struct tally {
    std::uint64_t first_start, count;
    bool operator==(const tally&) const = default;
};

template <class System>
struct starts_word {
    using is_lanewise = void;
    weft::pointer<System, const char> text;

    WEFT_HD auto operator()(const auto& i) const {
        return weft::load(text, i - 1u) == ' ' && weft::load(text, i) != ' ';
    }
};

template <class System>
struct hash_word {
    using is_lanewise = void;
    weft::pointer<System, const char> text;
    std::uint64_t seed;
    int bits;

    template <class U>
    WEFT_HD U operator()(U i) const {
        U hash = seed;
        weft::while_([&] { return weft::load(text, i) != ' '; },
                     [&] {
                         const auto byte = weft::cast<std::uint8_t>(weft::load(text, i));
                         hash = (hash ^ (hash >> 32u) ^ byte) * 0x9e3779b97f4a7c15u;
                         i += 1u;
                     });
        return hash >> (64 - bits);
    }
};

/// Whether word `k` shares its hash with the word before it, and yet is another word.
template <class System>
struct collides {
    using is_lanewise = void;
    weft::pointer<System, const char> text;
    weft::pointer<System, const std::uint64_t> hashes, starts;

    template <class U>
    WEFT_HD auto operator()(const U& k) const {
        U a = weft::load(starts, k - 1u), b = weft::load(starts, k);
        const auto agree = [&] { return weft::load(text, a) == weft::load(text, b); };
        weft::while_([&] { return agree() && weft::load(text, a) != ' '; },
                     [&] {
                         a += 1u;
                         b += 1u;
                     });
        return weft::load(hashes, k - 1u) == weft::load(hashes, k) && !agree();
    }
};

/// Brings equal words together in `starts`. Returns their hashes, which no two words share.
template <class System>
column<System> sort_words(weft::pointer<System, const char> text, column<System>& starts) {
    using par = weft::parallel<System>;
    const std::size_t n = starts.size();
    // Short hashes sort faster. With this many bits, a seed fails one time in eight at worst.
    const int bits = std::min(64, 2 * static_cast<int>(std::bit_width(n)) + 2);

    column<System> hashes(n);
    for (std::uint64_t seed = 0;; seed += 0x2545f4914f6cdd1du) {
        par::transform(starts.begin(), n, hashes.begin(), hash_word<System>{text, seed, bits});
        par::sort_by_key(hashes, starts, bits);
        const weft::transform_iterator collisions(weft::counting_iterator<std::uint64_t>(1),
                                                  collides<System>{text, hashes, starts});
        if (n == 0 || par::reduce(collisions, n - 1, std::uint64_t{0}, std::plus<>{}) == 0)
            return hashes;
    }
}

template <class System>
std::vector<tally> parallel_tallies(const std::string& words) {
    using par = weft::parallel<System>;
    const weft::allocation<System, char> text(words);

    // Find the words. Each takes a byte and a space at least.
    column<System> starts(text.size() / 2);
    const std::size_t n = par::copy_if(weft::counting_iterator<std::uint64_t>(1), text.size() - 1,
                                       starts.begin(), starts_word<System>{text});
    starts.resize(n);

    // Each run of one hash is one word: count it, and find where it first appears.
    const column<System> hashes = sort_words<System>(text, starts);
    column<System> counts(n), firsts(n);
    const weft::discard_iterator<> discard;
    counts.resize(par::run_length_encode(hashes.begin(), n, discard, counts.begin()));
    firsts.resize(par::reduce_by_key(hashes.begin(), hashes.end(), starts.begin(), discard,
                                     firsts.begin(), weft::minimum{}));

    // Rank them. Sorts are stable, so the first one breaks the ties of the second.
    par::sort_by_key(firsts, counts);
    par::sort_by_key(counts, firsts, weft::descending);

    std::vector<tally> tallies(counts.size());
    std::ranges::transform(weft::to_vector(firsts), weft::to_vector(counts), tallies.begin(),
                           [](auto first, auto count) { return tally{first, count}; });
    return tallies;
}

std::string_view word_at(std::string_view words, std::size_t start) {
    return words.substr(start, words.find(' ', start) - start);
}

std::vector<tally> serial_tallies(std::string_view words) {
    std::vector<tally> tallies;
    std::unordered_map<std::string_view, std::size_t> places;
    for (std::size_t i = 1; i < words.size(); ++i) {
        if (words[i - 1] != ' ' || words[i] == ' ') continue;
        const auto [entry, is_new] = places.try_emplace(word_at(words, i), tallies.size());
        if (is_new) tallies.push_back({i, 0});
        ++tallies[entry->second].count;
    }
    std::ranges::stable_sort(tallies, std::greater{}, &tally::count);
    return tallies;
}

void print(std::string_view words, const std::vector<tally>& tallies, std::size_t top) {
    std::uint64_t total = 0;
    for (const tally& word : tallies)
        total += word.count;
    std::cout << "words: " << total << "\ndistinct: " << tallies.size() << '\n';
    for (std::size_t i = 0; i < std::min(top, tallies.size()); ++i)
        std::cout << std::setw(9) << tallies[i].count << ' '
                  << word_at(words, tallies[i].first_start) << '\n';
}

void run(example::command_line& arguments) {
    std::string path;
    std::optional<std::string> encoding;
    std::uint64_t top = 10;
    arguments.add_required("FILE", path, "The text; /dev/stdin reads a pipe");
    arguments.add_number("--top", top, SIZE_MAX, "How many words to list");
    arguments.add_text("--encoding", encoding, "The file's encoding, if it is not UTF-8");
    arguments.parse(
        "Lists the most frequent words of a text, whatever their case. A word is a run\n"
        "of letters, marks and digits, with any apostrophes between them.");

    const std::string words = example::read_words(path, encoding);
    const auto tallies = example::on_chosen_system(
        arguments, [&]<class System>(System) { return parallel_tallies<System>(words); });

    example::check(tallies, serial_tallies(words));
    print(words, tallies, top);
}

} // namespace

int main(int argc, char** argv) {
    return example::command_line::run(argc, argv, run);
}

// The fields that say who or what a record is, and so hold EM's match class to matches.
//
// Left alone, EM takes the largest group of similar pairs for the matches: households, or one
// firm's branches. So most matches must agree closely on each *anchor*, and the pairs that agree on
// much else, but not on an anchor, get classes of their own.
#pragma once

#include <weft/linkage/base.hpp>
#include <weft/linkage/fields/roles.hpp>
#include <weft/linkage/records.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace weft::linkage::detail {

/// The first levels of a field, which are those of one value as it was typed twice.
inline std::size_t close_levels(const field& own) {
    if (own.kind == field_kind::category) return 1; // an edit makes another month or grade
    const auto is_close = [&](const level& each) {
        switch (each.test) {
        case level::edits:
        case level::edits_without_swaps:
            return each.amount <= (own.kind == field_kind::text ? 2 : 1);
        case level::is_within:
        case level::is_within_percent:
            return each.amount <= 1;
        case level::is_similar:
        case level::has_similar_part:
            return each.amount >= tuning::close_similarity;
        case level::overlaps:
            return each.amount >= tuning::close_overlap;
        case level::has_cosine:
            return each.amount >= tuning::close_cosine;
        case level::has_same_key:
            return is(own.kind, key_is_close);
        case level::is_abbreviated:
            return each.amount == 0 || each.amount >= tuning::matching_cosine;
        default:
            return each.test != level::has_other_numbers;
        }
    };
    return std::max<std::size_t>(
        std::ranges::find_if_not(own.levels, is_close) - own.levels.begin(), 1);
}

/// The first levels, which most matches reach. Beside the close ones, they are those of a title
/// that two sources word freely, of a second slip, and of any amount.
inline std::size_t matching_levels(const field& own) {
    if (own.kind == field_kind::number) return own.levels.size();
    if (own.kind == field_kind::category) return 1;
    const auto is_matching = [](const level& each) {
        return each.test == level::has_cosine ? each.amount >= tuning::matching_cosine
                                              : each.test == level::edits && each.amount <= 2;
    };
    std::size_t count = close_levels(own);
    while (count < own.levels.size() && is_matching(own.levels[count]))
        ++count;
    return count;
}

/// Those in which some records differ.
inline std::vector<std::size_t> varying_fields(const records& all) {
    std::vector<std::size_t> found;
    for (std::size_t f = 0; f < all.schema().size(); ++f) {
        u32 first = no_entry;
        const bool differs = std::ranges::any_of(all.entries(f), [&](u32 entry) {
            if (first == no_entry) first = entry;
            return entry != no_entry && entry != first;
        });
        first = all.dictionary().shared(first);
        const u64 least = least_over(all.ranks(), first);
        if (on_any(all.ranks(), differs || (first != no_entry && first != least)))
            found.push_back(f);
    }
    return found;
}

struct anchor {
    std::vector<std::size_t> keys;     ///< Most matches agree on one of these fields.
    std::vector<std::size_t> closed;   ///< Its rivals agree closely on these by chance alone.
    std::vector<std::size_t> unshared; ///< Its twins differ in these.
    double least_related;              ///< The share of matches that have some likeness in the key.
    double twins_per_match;            ///< Beside those for each record.
    double damping = tuning::rival_damping;
    double least_matching = tuning::least_matching, least_close = tuning::least_close;

    bool has_key(std::size_t f) const { return std::ranges::count(keys, f) > 0; }
};

class anchor_finder {
public:
    std::vector<anchor> anchors;

    anchor_finder(const records& all, std::span<const std::size_t> varying) : all_(all) {
        find_by_kind();
        if (anchors.empty() && !varying.empty()) {
            const places best{std::ranges::min(varying, {}, [&, this](std::size_t f) {
                return crowd(f) / all.frequencies(f).present;
            })};
            anchors.push_back({best, best, best, 0, tuning::twins_per_match});
        }
        if (anchors.size() != 1) return;
        // Two catalogues may word all their titles differently, and competition holds their links.
        // Within one table, a lone anchor is all that holds the matches.
        if (all.links_only())
            anchors[0].least_close = 0;
        else
            anchors[0].least_matching = tuning::least_lone_matching;
    }

private:
    using places = std::vector<std::size_t>; // of fields

    void find_by_kind() {
        using enum field_kind;
        places names = telling([&, this](std::size_t f) { return kind(f) == name; }, 2);
        const bool has_person = names.size() == 2;
        places titles = telling([&, this](std::size_t f) { return is_title(f); });
        std::ranges::stable_partition(titles,
                                      [&, this](std::size_t f) { return is_called_name(f); });
        if (!has_person && !titles.empty()) names.push_back(titles[0]);
        places born = telling([&, this](std::size_t f) { return is_birth(f); }, 1);
        if (born.empty()) // its day, month and year may be apart
            born = telling(
                [&](std::size_t f) { return role_of(all_.schema()[f].name) == role::birth; });
        const places handles = telling([&, this](std::size_t f) {
            return is_own_handle(f) && (has_person || kind(f) == phone || kind(f) == email);
        });
        places emails = handles;
        std::erase_if(emails, [&, this](std::size_t f) { return kind(f) != email; });

        // Where several fields tell who a record is, a match may well have one of them wrong.
        const bool is_backed = has_person || !born.empty();
        const double twins = is_backed ? tuning::twins_per_match : tuning::twins_per_lone_match;

        // Relatives share one name, but seldom their birth or their email.
        for (std::size_t k = 0; has_person && k < 2; ++k)
            anchors.push_back(
                {{names[k]}, joined({names[k]}, born), joined({names[k]}, emails), 0, twins});
        if (!names.empty())
            anchors.push_back(
                {names, names, names, is_backed ? 0 : tuning::least_related_name, twins});

        // Namesakes are told apart by their births, or else by where they are reached.
        if (!born.empty()) {
            anchors.push_back({born, joined(born, emails), joined(born, emails),
                               tuning::least_related_birth, twins});
            return;
        }
        places apart = telling([&, this](std::size_t f) { return kind(f) == address; });
        const double damping = apart.empty() ? tuning::rival_damping : tuning::address_damping;
        if (has_person || apart.empty()) apart = joined(apart, handles);
        if (!apart.empty())
            anchors.push_back({apart, apart, joined(apart, emails),
                               is_backed ? 0 : tuning::least_related_address, twins, damping});
    }

    static places joined(places some, const places& more) {
        some.insert(some.end(), more.begin(), more.end());
        return some;
    }

    field_kind kind(std::size_t f) const { return all_.schema()[f].kind; }
    double crowd(std::size_t f) const { return all_.frequencies(f).mean_crowds[0]; }

    bool is_telling(std::size_t f) const {
        const double present = all_.frequencies(f).present;
        return 3 * present > static_cast<double>(all_.size() - all_.surplus_count()) &&
               crowd(f) <= std::max(present * tuning::most_anchor_chance, 2.0);
    }

    /// The first fields of a sort that a third of the records have, and that few pairs share.
    template <class Test>
    places telling(const Test& is_wanted, std::size_t most = SIZE_MAX) const {
        places found;
        for (std::size_t f = 0; f < all_.schema().size() && found.size() < most; ++f)
            if (is_telling(f) && is_wanted(f)) found.push_back(f);
        return found;
    }

    /// Descriptions are not: each source writes its own.
    bool is_title(std::size_t f) const {
        if (kind(f) != field_kind::text && kind(f) != field_kind::alias_list) return false;
        if (role_of(all_.schema()[f].name) == role::street) return false;
        std::size_t bytes = 0;
        for (const u32 entry : all_.entries(f))
            if (entry != no_entry) bytes += all_.dictionary().characters[entry].size();
        return static_cast<double>(sum_over(all_.ranks(), bytes)) <=
               tuning::longest_title * all_.frequencies(f).present;
    }

    bool is_called_name(std::size_t f) const {
        const std::string name = squashed(all_.schema()[f].name);
        return role_of(all_.schema()[f].name) <= role::organisation || name.starts_with("tit") ||
               name.ends_with("title");
    }

    /// The date of an order or a visit differs between the records of one entity.
    bool is_birth(std::size_t f) const {
        if (kind(f) != field_kind::date) return false;
        return role_of(all_.schema()[f].name) == role::birth ||
               days_spanned(f) >= tuning::least_span_of_births;
    }

    /// By the middle four fifths of its dates.
    i64 days_spanned(std::size_t f) const {
        bulk<i64> days;
        for (const std::size_t r : every(all_.own(), all_.size() / tuning::sampled_values + 1))
            if (const std::size_t entry = all_.entries(f)[r];
                entry != no_entry && all_.dictionary().numbers[3 * entry] != no_number)
                days.push_back(all_.dictionary().numbers[3 * entry]);
        days = gathered(all_.ranks(), days);
        std::ranges::sort(days);
        return days.empty() ? 0 : days[days.size() * 9 / 10] - days[days.size() / 10];
    }

    /// Unlike a postcode, which has a far larger crowd than the field that tells most.
    bool is_own_handle(std::size_t f) const {
        double least = crowd(f);
        for (const std::size_t other : telling([](std::size_t) { return true; }))
            least = std::min(least, crowd(other));
        return is(kind(f), is_handle) &&
               crowd(f) <= tuning::most_handle_crowd * std::max(least, 1.0);
    }

    const records& all_;
};

} // namespace weft::linkage::detail

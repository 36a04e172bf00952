// Chooses the columns that are worth comparing, and pairs those of two tables.
#pragma once

#include <weft/linkage/columns.hpp>
#include <weft/linkage/fields/choice.hpp>
#include <weft/linkage/fields/parts.hpp>
#include <weft/linkage/fields/profile.hpp>
#include <weft/linkage/tuning.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace weft::linkage::detail {

/// One or more columns of a table that could make a field.
struct field_candidate {
    std::vector<std::size_t> columns;
    profile traits;
};

struct unused_column {
    std::size_t table, column;
    std::string_view reason;
};

/// For one table or two.
class field_chooser {
public:
    std::vector<field_choice> fields;
    std::vector<unused_column> left_out;

    field_chooser(std::span<const named_columns> tables, std::span<const std::string> ids)
        : tables_(tables), found_(tables.size()) {
        for (std::size_t table = 0; table < tables.size(); ++table) {
            find_candidates(table, ids.empty() ? nullptr : &ids[table]);
            join(table, role::latitude, role::longitude, role::latitude, field_kind::coordinate);
            settle_names(table);
        }
        join_or_drop_full_names();
        if (tables.size() == 2) {
            for (const std::size_t table : {0, 1}) {
                join_date_parts(table);
                join_word_parts(table);
            }
            pair_columns();
        }

        for (const std::size_t k : by_role(0))
            choose(k);
    }

private:
    /// The places of a table's candidates, from the most telling down.
    std::vector<std::size_t> by_role(std::size_t table) const {
        std::vector<std::size_t> order(found_[table].size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {},
                                 [&](std::size_t k) { return found_[table][k].traits.role; });
        return order;
    }

    std::string name_of(std::size_t table, const field_candidate& which) const {
        return squashed(tables_[table].names[which.columns[0]]);
    }

    void leave_out(std::size_t table, const field_candidate& which, std::string_view reason) {
        for (const std::size_t k : which.columns)
            left_out.push_back({table, k, reason});
    }

    static const char* flaw_of(const profile& traits, bool keeps_constants) {
        const bool is_known =
            traits.role != role::unknown && traits.role != role::code && traits.role != role::name;
        if (traits.filled == 0) return "empty";
        if (traits.numbers_rows) return "row numbers";
        if (traits.numbers_groups) return "cluster numbers";
        if (traits.role == role::bookkeeping) return "bookkeeping";
        if (traits.is_prose) return "long text";
        if (traits.distinct == 1 && traits.filled > 2 && !keeps_constants) return "one value";
        return traits.filled *
                           (is_known ? tuning::sparsest_known_column : tuning::sparsest_column) <
                       traits.rows
                   ? "mostly empty"
                   : nullptr;
    }

    /// Whether the constant columns say who the rows are, and at most one other says otherwise.
    static bool are_mostly_copies(std::span<const field_candidate> all) {
        int varying = 0, constant = 0;
        for (const field_candidate& each : all)
            if (flaw_of(each.traits, true) == nullptr) {
                if (each.traits.distinct > 1)
                    ++varying;
                else
                    constant += each.traits.kind == field_kind::category ? 1 : 3;
            }
        return varying <= 1 && constant >= 3;
    }

    void find_candidates(std::size_t table, const std::string* id) {
        std::vector<field_candidate> all(tables_[table].columns.size());
        const share rows = tables_[table].rows();
        in_step(rows.ranks(), all.size(), [&, this](std::size_t k) {
            const std::string& name = tables_[table].names[k];
            try {
                if (id == nullptr || name != *id)
                    all[k] = {{k}, profile(name, tables_[table].columns[k], rows)};
            } catch (const invalid_argument& cause) {
                if (rows.ranks().knows_of_exception()) throw;
                throw invalid_argument(message("column \"", name, "\": ", cause.what()));
            }
        });
        const bool keeps_constants = are_mostly_copies(all);
        std::unordered_set<std::uint64_t> digests;
        for (field_candidate& each : all) {
            if (each.columns.empty()) continue;
            if (const char* const flaw = flaw_of(each.traits, keeps_constants))
                leave_out(table, each, flaw);
            else if (!digests.insert(each.traits.digest).second)
                leave_out(table, each, "a copy of another");
            else
                found_[table].push_back(std::move(each));
        }
    }

    field_candidate* with_role(std::size_t table, role wanted) {
        const auto found = std::ranges::find(
            found_[table], wanted, [](const field_candidate& each) { return each.traits.role; });
        return found != found_[table].end() ? &*found : nullptr;
    }

    void remove(std::size_t table, const field_candidate* which) {
        found_[table].erase(found_[table].begin() + (which - found_[table].data()));
    }

    void join(std::size_t table, role first, role second, role whole, field_kind kind) {
        field_candidate *const a = with_role(table, first), *const b = with_role(table, second);
        if (a == nullptr || b == nullptr) return;
        a->columns.push_back(b->columns[0]);
        a->traits.role = whole;
        a->traits.kind = kind;
        remove(table, b);
    }

    /// One word called "Name" beside one half of a name is the other. And where names are called
    /// so, other words are more likely places or traits.
    void settle_names(std::size_t table) {
        field_candidate* const plain = with_role(table, role::name);
        const bool has_given = with_role(table, role::given_name) != nullptr,
                   has_family = with_role(table, role::family_name) != nullptr;
        if (plain != nullptr && plain->traits.kind == field_kind::name && has_given != has_family)
            plain->traits.role = has_given ? role::family_name : role::given_name;
        if (plain == nullptr && !(has_given && has_family)) return;
        for (field_candidate& each : found_[table])
            if (each.traits.role == role::unknown && each.traits.kind == field_kind::name)
                each.traits.kind = field_kind::category;
    }

    /// A full name beside its parts would count twice. Opposite them, it needs them joined.
    void join_or_drop_full_names() {
        const auto has_parts = [&, this](std::size_t table) {
            return with_role(table, role::given_name) != nullptr &&
                   with_role(table, role::family_name) != nullptr;
        };
        const bool all_have_parts = has_parts(0) && has_parts(tables_.size() - 1);
        for (std::size_t table = 0; table < tables_.size(); ++table) {
            const field_candidate* const whole = with_role(table, role::name);
            if (all_have_parts && whole != nullptr && holds_family_name(table, *whole)) {
                leave_out(table, *whole, "repeats the other names");
                remove(table, whole);
            } else if (!all_have_parts && whole == nullptr &&
                       with_role(tables_.size() - 1 - table, role::name) != nullptr) {
                join(table, role::given_name, role::family_name, role::name, field_kind::text);
            }
        }
    }

    bool holds_family_name(std::size_t table, const field_candidate& whole) {
        const named_columns& from = tables_[table];
        const column_view &full = from.columns[whole.columns[0]],
                          &family = from.columns[with_role(table, role::family_name)->columns[0]];
        const share rows = from.rows();
        const std::size_t sampled = std::min(rows.total(), tuning::sampled_values / 2);
        std::size_t holding = 0;
        for (const std::size_t row : every(rows, 1, sampled))
            holding += folded(full[row]).find(folded(family[row])) != std::string::npos ? 1 : 0;
        return 2 * sum_over(from.ranks, holding) > sampled;
    }

    /// Puts these columns of a table together as the partner of `whole`, which is of the other.
    void join_as(std::size_t table, std::vector<std::size_t> columns,
                 const field_candidate& whole) {
        std::erase_if(found_[table], [&](const field_candidate& each) {
            return std::ranges::count(columns, each.columns[0]) > 0;
        });
        found_[table].push_back({std::move(columns), whole.traits});
    }

    void join_date_parts(std::size_t table) {
        const auto is_date = [](const field_candidate& each) {
            return each.traits.kind == field_kind::date;
        };
        const std::vector<field_candidate>& others = found_[1 - table];
        if (std::ranges::count_if(others, is_date) <= std::ranges::count_if(found_[table], is_date))
            return;
        for (const std::size_t k : by_role(1 - table))
            if (is_date(others[k]) && !has_namesake(1 - table, others[k])) {
                if (auto columns = date_columns(tables_[table]))
                    join_as(table, std::move(*columns), others[k]);
                return;
            }
    }

    bool has_namesake(std::size_t table, const field_candidate& which) const {
        return std::ranges::any_of(found_[1 - table], [&, this](const field_candidate& other) {
            return name_of(1 - table, other) == name_of(table, which);
        });
    }

    /// The first of a table's single columns whose names the other table lacks.
    std::vector<field_candidate> unpaired(std::size_t table) const {
        std::vector<field_candidate> found;
        for (std::size_t k = 0; k < std::min(found_[table].size(), tuning::most_fields); ++k)
            if (found_[table][k].columns.size() == 1 && !has_namesake(table, found_[table][k]))
                found.push_back(found_[table][k]);
        return found;
    }

    /// Joins the columns whose words are those of a name or an address in the other table.
    void join_word_parts(std::size_t table) {
        for (const field_candidate& whole : unpaired(1 - table)) {
            if (!is(whole.traits.kind, seldom_equal) || !is(whole.traits.kind, has_parts)) continue;
            const word_rates words(tables_[1 - table].columns[whole.columns[0]],
                                   tables_[1 - table].rows());
            std::vector<std::size_t> columns;
            double per_row = 0;
            for (const field_candidate& each : unpaired(table))
                if (const word_rates own(tables_[table].columns[each.columns[0]],
                                         tables_[table].rows());
                    own.share_within(words) >= tuning::least_word_share) {
                    columns.push_back(each.columns[0]);
                    per_row += own.per_row;
                }
            // More words than the whole has would show that some of them only happen to fit.
            if (columns.size() >= 2 && per_row <= (1 + tuning::telling_share) * words.per_row)
                join_as(table, std::move(columns), whole);
        }
    }

    /// How sure it is that two columns hold the same thing; 0 if they do not. The name counts
    /// before the role, and that before the kind. The overlap of values, up to 1, decides within
    /// each.
    double likeness(const field_candidate& a, const field_candidate& b) const {
        const profile &x = a.traits, &y = b.traits;
        const double overlap = x.overlap(y);
        const bool is_vague = x.role == role::unknown || x.role == role::code ||
                              x.role == role::amount || x.role == role::date;
        if (name_of(0, a) == name_of(1, b) && a.columns.size() == b.columns.size())
            return 3 + overlap;
        if (x.role == y.role && !is_vague) return 2 + overlap;
        if (x.kind == y.kind && is(x.kind, distinctive) &&
            (is_vague || y.role == role::unknown || y.role == role::date))
            return 1 + overlap;
        const auto is_called = [](const profile& own) {
            return own.role == role::name || own.role == role::organisation ||
                   (own.role == role::unknown && own.kind == field_kind::text);
        };
        if (is_called(x) && is_called(y) && x.role != y.role) return 0.1 + overlap;
        return overlap >= tuning::telling_share &&
                       (is_vague || y.role == role::unknown || y.role == role::code ||
                        y.role == role::name || x.role == role::name)
                   ? overlap
                   : 0;
    }

    /// Leaves both tables with the same number of candidates, partners in the same place.
    void pair_columns() {
        std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
        const auto try_pair = [&, this](std::size_t a, std::size_t b) {
            if (const double alike = likeness(found_[0][a], found_[1][b]); alike > 0)
                pairs.emplace_back(-alike, a, b);
        };
        std::vector<std::size_t> firsts = by_role(0), seconds = by_role(1);
        if (std::max(firsts.size(), seconds.size()) > tuning::most_unnamed_partners) {
            std::unordered_map<std::string, std::size_t> second_named;
            for (const std::size_t b : seconds)
                second_named.emplace(name_of(1, found_[1][b]), b);
            for (const std::size_t a : firsts)
                if (const auto b = second_named.find(name_of(0, found_[0][a]));
                    b != second_named.end())
                    try_pair(a, b->second);
            firsts.resize(std::min(firsts.size(), tuning::most_unnamed_partners));
            seconds.resize(std::min(seconds.size(), tuning::most_unnamed_partners));
        }
        for (const std::size_t a : firsts)
            for (const std::size_t b : seconds)
                try_pair(a, b);
        std::ranges::sort(pairs);

        std::vector<std::vector<field_candidate>> paired(
            2, std::vector<field_candidate>(found_[0].size()));
        for (const auto& [unlikeness, a, b] : pairs) {
            if (found_[0][a].columns.empty() || found_[1][b].columns.empty()) continue;
            paired[0][a] = std::exchange(found_[0][a], {});
            paired[1][a] = std::exchange(found_[1][b], {});
        }
        for (std::size_t table = 0; table < 2; ++table) {
            for (const field_candidate& rest : found_[table])
                leave_out(table, rest, "no partner in the other file");
            std::erase_if(paired[table],
                          [](const field_candidate& each) { return each.columns.empty(); });
        }
        found_ = std::move(paired);
    }

    void choose(std::size_t k) {
        const profile &first = found_.front()[k].traits, &last = found_.back()[k].traits;
        const field_kind kind =
            first.role != role::unknown || last.role == role::unknown ? first.kind : last.kind;
        const bool never_agrees =
            tables_.size() == 1 ? first.distinct == first.filled : first.overlap(last) == 0;
        const bool is_key = (kind == field_kind::id || kind == field_kind::category) &&
                            (first.role == role::code || first.role == role::unknown);
        const char* const flaw = is_key && never_agrees ? "no two rows share a value"
                                 : fields.size() == tuning::most_fields ? "there are enough fields"
                                                                        : nullptr;
        field_choice chosen{kind, {}};
        for (std::size_t table = 0; table < tables_.size(); ++table) {
            chosen.columns.push_back(found_[table][k].columns);
            if (flaw != nullptr) leave_out(table, found_[table][k], flaw);
        }
        if (flaw == nullptr) fields.push_back(std::move(chosen));
    }

    std::span<const named_columns> tables_;
    std::vector<std::vector<field_candidate>> found_; // for each table
};

} // namespace weft::linkage::detail

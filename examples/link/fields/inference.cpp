#include "inference.hpp"

#include "../words.hpp"
#include "profile.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace linker {
namespace {

/// More than this hardly add evidence, and mostly repeat each other.
constexpr std::size_t most_fields = 24;

/// Columns of two files that differ in name are tried each against each, but only this many of a
/// file. That is ample for the fields, and keeps wide files from taking quadratic time.
constexpr std::size_t most_unnamed_partners = 10 * most_fields;

/// One or more columns of a file that could make a field.
struct candidate {
    std::vector<std::size_t> columns;
    profile traits;
};

class chooser {
public:
    inference result;

    chooser(std::span<const sheet> files, std::span<const std::size_t> id_columns)
        : files_(files), found_(files.size()) {
        for (std::size_t file = 0; file < files.size(); ++file) {
            find_candidates(file,
                            id_columns.empty() ? std::nullopt : std::optional(id_columns[file]));
            join(file, role::latitude, role::longitude, role::latitude, field_kind::coordinate);
            settle_names(file);
        }
        join_or_drop_full_names();
        if (files.size() == 2) pair_columns();

        for (const std::size_t k : by_role(0))
            choose(k);
    }

private:
    /// The places of a file's candidates, from the most telling down.
    std::vector<std::size_t> by_role(std::size_t file) const {
        std::vector<std::size_t> order(found_[file].size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {},
                                 [&](std::size_t k) { return found_[file][k].traits.role; });
        return order;
    }

    std::string name_of(std::size_t file, const candidate& which) const {
        return squashed(files_[file].names[which.columns[0]]);
    }

    void leave_out(std::size_t file, const candidate& which, std::string_view reason) {
        for (const std::size_t k : which.columns)
            result.left_out.push_back(joined(shortened(files_[file].names[k], 80),
                                             files_.size() == 2 ? " of " + files_[file].path : "",
                                             " (", reason, ')'));
    }

    static const char* flaw_of(const profile& traits) {
        // A sparse column is mostly a trait of one source, unless it is known to tell people apart.
        const bool is_known =
            traits.role != role::unknown && traits.role != role::code && traits.role != role::name;
        if (traits.filled == 0) return "empty";
        if (traits.numbers_rows) return "row numbers";
        if (traits.role == role::bookkeeping) return "bookkeeping";
        if (traits.is_prose) return "long text";
        if (traits.values.size() == 1 && traits.filled > 2) return "one value";
        return traits.filled * (is_known ? 20 : 2) < traits.rows ? "mostly empty" : nullptr;
    }

    void find_candidates(std::size_t file, std::optional<std::size_t> id_column) {
        std::vector<candidate> all(files_[file].columns.size());
        tbb::parallel_for(std::size_t{0}, all.size(), [&](std::size_t k) {
            if (k != id_column) all[k] = {{k}, profile(files_[file], k)};
        });
        std::unordered_set<std::uint64_t> digests;
        for (candidate& each : all) {
            if (each.columns.empty()) continue;
            if (const char* const flaw = flaw_of(each.traits))
                leave_out(file, each, flaw);
            else if (!digests.insert(each.traits.digest).second)
                leave_out(file, each, "a copy of another");
            else
                found_[file].push_back(std::move(each));
        }
    }

    candidate* with_role(std::size_t file, role wanted) {
        const auto found = std::ranges::find(
            found_[file], wanted, [](const candidate& each) { return each.traits.role; });
        return found != found_[file].end() ? &*found : nullptr;
    }

    void remove(std::size_t file, const candidate* which) {
        found_[file].erase(found_[file].begin() + (which - found_[file].data()));
    }

    void join(std::size_t file, role first, role second, role whole, field_kind kind) {
        candidate *const a = with_role(file, first), *const b = with_role(file, second);
        if (a == nullptr || b == nullptr) return;
        a->columns.push_back(b->columns[0]);
        a->traits.role = whole;
        a->traits.kind = kind;
        remove(file, b);
    }

    /// One word called "Name" beside one half of a name is the other. And where names are called
    /// so, other words are more likely places or traits.
    void settle_names(std::size_t file) {
        candidate* const plain = with_role(file, role::name);
        const bool has_given = with_role(file, role::given_name) != nullptr,
                   has_family = with_role(file, role::family_name) != nullptr;
        if (plain != nullptr && plain->traits.kind == field_kind::name && has_given != has_family)
            plain->traits.role = has_given ? role::family_name : role::given_name;
        if (plain == nullptr && !(has_given && has_family)) return;
        for (candidate& each : found_[file])
            if (each.traits.role == role::unknown && each.traits.kind == field_kind::name)
                each.traits.kind = field_kind::category;
    }

    /// A full name beside its parts would count twice. Opposite them, it needs them joined.
    void join_or_drop_full_names() {
        const auto has_parts = [&](std::size_t file) {
            return with_role(file, role::given_name) != nullptr &&
                   with_role(file, role::family_name) != nullptr;
        };
        const bool all_have_parts = has_parts(0) && has_parts(files_.size() - 1);
        for (std::size_t file = 0; file < files_.size(); ++file) {
            const candidate* const whole = with_role(file, role::name);
            if (all_have_parts && whole != nullptr && holds_family_name(file, *whole)) {
                leave_out(file, *whole, "repeats the other names");
                remove(file, whole);
            } else if (!all_have_parts && whole == nullptr &&
                       with_role(files_.size() - 1 - file, role::name) != nullptr) {
                join(file, role::given_name, role::family_name, role::name, field_kind::text);
            }
        }
    }

    bool holds_family_name(std::size_t file, const candidate& whole) {
        const sheet& from = files_[file];
        const cells &full = from.columns[whole.columns[0]],
                    &family = from.columns[with_role(file, role::family_name)->columns[0]];
        const std::size_t rows = std::min<std::size_t>(from.size(), 1000);
        std::size_t holding = 0;
        for (std::size_t row = 0; row < rows; ++row)
            holding += folded(full[row]).find(folded(family[row])) != std::string::npos ? 1 : 0;
        return 2 * holding > rows;
    }

    /// How sure it is that two columns hold the same thing; 0 if they do not.
    double likeness(const candidate& a, const candidate& b) const {
        const profile &x = a.traits, &y = b.traits;
        const double overlap = x.overlap(y);
        const bool is_vague = x.role == role::unknown || x.role == role::code ||
                              x.role == role::amount || x.role == role::date;
        const bool is_rare_kind = x.kind == field_kind::date || x.kind == field_kind::email ||
                                  x.kind == field_kind::phone || x.kind == field_kind::coordinate;
        if (name_of(0, a) == name_of(1, b) && a.columns.size() == b.columns.size())
            return 3 + overlap;
        if (x.role == y.role && !is_vague) return 2 + overlap;
        if (x.kind == y.kind && is_rare_kind &&
            (is_vague || y.role == role::unknown || y.role == role::date))
            return 1 + overlap;
        const auto is_called = [](const profile& own) {
            return own.role == role::name || own.role == role::organisation ||
                   (own.role == role::unknown && own.kind == field_kind::text);
        };
        if (is_called(x) && is_called(y) && x.role != y.role) return 0.1 + overlap;
        return overlap >= 0.3 && (is_vague || y.role == role::unknown || y.role == role::code ||
                                  y.role == role::name || x.role == role::name)
                   ? overlap
                   : 0;
    }

    /// Leaves both files with the same number of candidates, partners in the same place.
    void pair_columns() {
        std::vector<std::tuple<double, std::size_t, std::size_t>> pairs;
        const auto try_pair = [&](std::size_t a, std::size_t b) {
            if (const double alike = likeness(found_[0][a], found_[1][b]); alike > 0)
                pairs.emplace_back(-alike, a, b);
        };
        std::vector<std::size_t> firsts = by_role(0), seconds = by_role(1);
        if (std::max(firsts.size(), seconds.size()) > most_unnamed_partners) {
            std::unordered_map<std::string, std::size_t> second_named;
            for (const std::size_t b : seconds)
                second_named.emplace(name_of(1, found_[1][b]), b);
            for (const std::size_t a : firsts)
                if (const auto b = second_named.find(name_of(0, found_[0][a]));
                    b != second_named.end())
                    try_pair(a, b->second);
            firsts.resize(std::min(firsts.size(), most_unnamed_partners));
            seconds.resize(std::min(seconds.size(), most_unnamed_partners));
        }
        for (const std::size_t a : firsts)
            for (const std::size_t b : seconds)
                try_pair(a, b);
        std::ranges::sort(pairs);

        std::vector<std::vector<candidate>> paired(2, std::vector<candidate>(found_[0].size()));
        for (const auto& [unlikeness, a, b] : pairs) {
            if (found_[0][a].columns.empty() || found_[1][b].columns.empty()) continue;
            paired[0][a] = std::exchange(found_[0][a], {});
            paired[1][a] = std::exchange(found_[1][b], {});
        }
        for (std::size_t file = 0; file < 2; ++file) {
            for (const candidate& rest : found_[file])
                leave_out(file, rest, "no partner in the other file");
            std::erase_if(paired[file], [](const candidate& each) { return each.columns.empty(); });
        }
        found_ = std::move(paired);
    }

    void choose(std::size_t k) {
        const profile &first = found_.front()[k].traits, &last = found_.back()[k].traits;
        const field_kind kind =
            first.role != role::unknown || last.role == role::unknown ? first.kind : last.kind;
        const bool never_agrees =
            files_.size() == 1 ? first.values.size() == first.filled : first.overlap(last) == 0;
        const bool is_key = (kind == field_kind::id || kind == field_kind::category) &&
                            (first.role == role::code || first.role == role::unknown);
        const char* const flaw = is_key && never_agrees                ? "no two rows share a value"
                                 : result.fields.size() == most_fields ? "there are enough fields"
                                                                       : nullptr;
        field_choice chosen{kind, {}};
        for (std::size_t file = 0; file < files_.size(); ++file) {
            chosen.columns.push_back(found_[file][k].columns);
            if (flaw != nullptr) leave_out(file, found_[file][k], flaw);
        }
        if (flaw == nullptr) result.fields.push_back(std::move(chosen));
    }

    std::span<const sheet> files_;
    std::vector<std::vector<candidate>> found_; // for each file
};

} // namespace

inference infer_fields(std::span<const sheet> files, std::span<const std::size_t> id_columns) {
    return chooser(files, id_columns).result;
}

} // namespace linker

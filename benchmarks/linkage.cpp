// Jaro-Winkler beside RapidFuzz, and the levels and rules for titles; and on the public data sets,
// if they are here, accuracy, all pairs, reading with inferred fields, and review.
#include "../examples/common/linkage_kernels.hpp"
#include "../tests/support/public_data.hpp"
#include "contest.hpp"
#include "inputs.hpp"
#include "linkage_peer.hpp"

#include <weft/linkage/accuracy.hpp>
#include <weft/linkage/assessment.hpp>
#include <weft/linkage/cluster_members.hpp>
#include <weft/linkage/cluster_numbers.hpp>
#include <weft/linkage/infer_fields.hpp>
#include <weft/linkage/resolve.hpp>
#include <weft/linkage/strings.hpp>
#include <weft/weft.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <random>
#include <string>
#include <utility>
#include <vector>

namespace bench {
namespace {

namespace linkage = weft::linkage;

/// Random pairs of 4,096 random words of 4 to 10 letters.
word_pairs random_word_pairs() {
    constexpr std::size_t pairs = std::size_t{1} << 21;
    std::mt19937 random(1);
    word_pairs work{std::vector<std::string>(4096), {}, {}, std::vector<float>(pairs)};
    for (std::string& word : work.words)
        for (std::size_t letters = 4 + random() % 7; letters > 0; --letters)
            word += static_cast<char>('a' + random() % 26);
    for (std::size_t k = 0; k < pairs; ++k) {
        work.left.push_back(random() % 4096);
        work.right.push_back(random() % 4096);
    }
    return work;
}

/// The host systems get one thread, as the peer has.
template <class System>
void enter_jaro_winkler(word_pairs& work) {
    struct resident {
        linkage::strings<System> words;
        weft::allocation<System, std::uint32_t> left, right;
        weft::allocation<System, float> out;
    };
    using column = weft::allocation<System, std::uint32_t>;
    auto context = weft::context<System>::current();
    if constexpr (weft::host_system<System>) context = weft::context<System>(1);
    const std::size_t n = work.left.size();
    const std::shared_ptr<resident> own(new resident{linkage::strings<System>(work.words),
                                                     column(work.left), column(work.right),
                                                     weft::allocation<System, float>(n)});
    const auto run = [=] {
        const auto scope = context.make_current();
        own->words.measure(own->left.begin(), own->right.begin(), n, own->out.begin(),
                           linkage::jaro_winkler{});
        context.synchronize();
    };
    enter({"jaro_winkler", "text", n, std::string(System::name), [] {}, run,
           [own, &work] {
               weft::copy(own->out, work.similarities);
               return work.digest();
           }});
}

/// Infers the fields of a table, and encodes its cells. That is the host's work on every system.
void enter_reading(const test::data_set& data) {
    const auto& rows = make_owned<linkage::table>(test::read_table(data.files[0]));
    const auto values = std::make_shared<std::size_t>();
    enter(
        {"infer and encode", data.name, rows.begin()->second.size(), "cpu", [] {},
         [&rows, values] { *values = linkage::infer_fields({rows}).records().dictionary().size(); },
         [values] { return *values; }});
}

/// What each level for words, each rule for slips, and competition cost, on titles of six words
/// that two tables both have. Plain equality beside them gives the cost of the rest of the call.
void enter_titles(const weft::backend& backend, const word_pairs& vocabulary) {
    using linkage::key_part, linkage::level;
    linkage::table left, right;
    for (std::size_t k = 0; k < 1000; ++k) {
        std::string title;
        for (std::size_t word = 0; word < 5; ++word)
            title += vocabulary.words[vocabulary.left[5 * k + word] >> word] + ' ';
        left["x"].push_back(title + std::to_string(k));
        right["x"].push_back(std::to_string(k) + ' ' + title.substr(0, title.size() - 3));
    }
    const auto comparator_by = [&](const level& last) {
        const linkage::schema fields({{"x", linkage::field_kind::text, {level::equal(), last}}});
        return linkage::device_comparator(backend, linkage::records(fields, left, right));
    };
    const auto enter_counted = [&](const std::string& task, auto count) {
        const auto found = std::make_shared<std::size_t>();
        enter({task, "title", 1'000'000, backend.name(), [] {}, [=] { *found = count(); },
               [=] { return *found; }});
    };
    const auto enter_links = [&](const std::string& task, const level& last, double further) {
        const linkage::device_comparator on = comparator_by(last);
        linkage::model model{on.records().schema(), {{{0.5, 0.4, 0.1}, {1e-6, 1e-6, 1 - 2e-6}}}};
        model.prior = 1e-3;
        model.competition.further = {further, further};
        const linkage::device_scorer scorer(backend, model);
        enter_counted(task, [=] { return scorer.links(on.all_pairs()).size(); });
    };
    for (const level& each :
         {level::equal(), level::cosine(0.5), level::abbreviated(), level::other_numbers()})
        enter_links("level " + each.label(), each, 1);
    enter_links("level cosine 0.5, competing", level::cosine(0.5), 0.01);

    const linkage::device_comparator on = comparator_by(level::cosine(0.5));
    for (const auto& [task, part] : {std::pair("block by equal values", key_part("x")),
                                     {"block by ends", key_part::end_of("x", 4)},
                                     {"block by neighbours", key_part::neighbour_of("x")}})
        enter_counted(task, [on, rule = part] { return on.blocked_pairs({{{rule}}}).size(); });
}

void print_accuracy(const weft::backend& backend, const test::data_set& data) {
    const auto start = std::chrono::steady_clock::now();
    const linkage::resolution found = linkage::resolve(backend, data.records());
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    const linkage::accuracy score(found.clusters, data.truth());
    std::printf("%-15s on %-6s precision %.4f recall %.4f F1 %.4f, %.2f s\n", data.name.c_str(),
                backend.name().c_str(), score.precision, score.recall, score.f1, time.count());
}

/// Compares and scores every pair, and keeps the links.
void enter_all_pairs(const weft::backend& backend, const linkage::records& all) {
    const linkage::device_comparator comparator(backend, all);
    linkage::device_scorer scorer(backend);
    scorer.train(comparator.blocked_pairs());
    const auto links = std::make_shared<std::vector<linkage::scored_pair>>();
    const auto digest = [links] {
        std::uint64_t all = 0;
        for (const linkage::scored_pair& link : *links)
            all += scrambled(std::uint64_t{link.pair.left} << 32 | link.pair.right);
        return all;
    };
    enter({"all pairs", "text", all.possible_pairs(), backend.name(), [] {},
           [=] { *links = scorer.links(comparator.all_pairs()); }, digest});
}

/// What decisions and a third table add to a run, and the host's steps after it.
void enter_review(const weft::backend& backend, const test::data_set& data) {
    const auto enter_run = [&](const char* name, const linkage::records& all,
                               const linkage::resolve_options& options) {
        const linkage::basic_comparator comparator = linkage::device_comparator(backend, all);
        const auto links = std::make_shared<std::size_t>();
        enter({name, data.name, all.size(), backend.name(), [] {},
               [=] { *links = linkage::resolve(comparator, options).links.size(); },
               [links] { return *links; }});
    };
    const linkage::records all = data.records();
    const auto& found = make_owned<linkage::resolution>(linkage::resolve(backend, all));
    linkage::resolve_options decided;
    for (const linkage::doubt& each : linkage::assessment(all, found).doubts)
        if (each.is_joined) decided.decisions.push_back({each.link.pair, true});
    enter_run("resolve", all, {});
    enter_run("resolve, with decisions", all, decided);
    std::vector<linkage::table> thirds(3);
    for (const auto& [name, column] : test::read_table(data.files[0]))
        for (std::size_t row = 0; row < column.size(); ++row)
            thirds[row % 3][name].push_back(column[row]);
    enter_run("resolve, three tables", linkage::records(all.schema(), thirds), {});
    if (backend.name() != "cpu") return;

    const auto enter_step = [&](const char* name, auto step) {
        const auto count = std::make_shared<std::size_t>();
        enter({name, data.name, all.size(), "cpu", [] {}, [=] { *count = step(); },
               [count] { return *count; }});
    };
    auto& earlier = make_owned<std::vector<linkage::earlier_row>>();
    for (std::uint32_t record = 0; record < all.size(); ++record)
        earlier.push_back({record, found.clusters[record]});
    enter_step("assessment",
               [all, &found] { return linkage::assessment(all, found).doubts.size(); });
    enter_step("cluster_numbers",
               [&] { return linkage::cluster_numbers(found.clusters, earlier).changes.kept; });
    enter_step("cluster_members", [&] { return linkage::cluster_members(found.clusters).size(); });
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    return bench::run_contest(
        argc, argv, {"linkage", bench::yardstick::median, "", "RapidFuzz"}, [] {
            auto& work = bench::make_owned<bench::word_pairs>(bench::random_word_pairs());
            bench::enter_rapidfuzz(work);
            for (const test::data_set& data : test::data_sets())
                if (data.is_present()) bench::enter_reading(data);
            for (const weft::backend& backend : weft::backend::available()) {
                bench::enter_titles(backend, work);
                backend.visit([&]<class System>(System) {
                    bench::enter_jaro_winkler<System>(work);
                    for (const test::data_set& data : test::data_sets()) {
                        if (!data.is_present()) {
                            std::printf("%s is left out: it is not in WEFT_LINKAGE_DATA\n",
                                        data.name.c_str());
                            continue;
                        }
                        bench::print_accuracy(backend, data);
                        if (data.name == "historical_50k") bench::enter_review(backend, data);
                        if (!weft::host_system<System> && data.name == "historical_50k")
                            bench::enter_all_pairs(backend, data.records());
                    }
                });
                if (backend.name() == "cpu") break; // only software drivers follow
            }
            return weft::backend::available().front().capabilities().device;
        });
}

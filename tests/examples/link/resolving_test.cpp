// What weft-link finds, and what it writes.
#include "fixture.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>
#include <utility>

namespace {

TEST_F(link_tool, finds_duplicates_among_families_and_neighbours) {
    generate(5000);
    EXPECT_GT(f1_of("people.csv"), 0.98);
    const table clusters = parse_csv(read("out.csv"));
    ASSERT_EQ(clusters.size(), people.size());
    EXPECT_EQ(clusters[0], (row{"id", "cluster"}));
    EXPECT_EQ(clusters[1], (row{"1", "1"}));
    EXPECT_EQ(clusters[5000][0], "5000");

    generate(10'000, "--repeated 1");
    EXPECT_GT(f1_of("people.csv"), 0.95);
    generate(5000, "--repeated 0");
    EXPECT_THAT(link("people.csv").err, HasSubstr("5,000 rows in 5,000 clusters"));
}

TEST_F(link_tool, finds_rows_that_come_in_many_copies) {
    generate(1500, "--repeated 0");
    const std::string rows = as_csv({people.begin() + 1, people.end()});
    std::string snapshots = as_csv(people);
    for (int copy = 1; copy < 12; ++copy)
        snapshots += rows;
    write("in.csv", snapshots);
    EXPECT_THAT(link("in.csv").err, HasSubstr("18,000 rows in 1,500 clusters"));
}

TEST_F(link_tool, infers_fields_and_prints_them_as_flags) {
    table wide = people;
    wide[0] = {"",    "Member's First Name", "Name",    "c3",   "c4", "Town", "ZIP", "c7", "land",
               "key", "Full Name",           "nothing", "again"};
    for (std::size_t r = 1; r < wide.size(); ++r) {
        const row own = wide[r];
        wide[r].insert(wide[r].end(),
                       {"uk", "k-" + own[id], own[given_name] + ' ' + own[surname], "", own[town]});
    }
    write("in.csv", as_csv(wide));
    const std::string flags = "--field 'Member'\\''s First Name:name' --field Name:name "
                              "--field Town:category --field ZIP:id "
                              "--field c3:date --field c4:address --field c7:email";
    EXPECT_EQ(link("in.csv --output inferred.csv").out,
              "fields: " + flags +
                  "\nleft out: column1 (row numbers), land (one value), nothing (empty), again (a "
                  "copy of another), "
                  "Full Name (repeats the other names), key (no two rows share a value)\n");
    EXPECT_TRUE(link("in.csv " + flags).out == read("inferred.csv"));
}

TEST_F(link_tool, links_two_files_whose_columns_differ) {
    generate(2000, "--repeated 60");
    const table truth = parse_csv(read("truth.csv"));
    table a{people[0]}, b{{"Mail", "key", "DOB", "Name", "City", "col9", "Street"}};
    std::map<std::string, int> seen;
    for (std::size_t r = 1; r < people.size(); ++r) {
        const row& own = people[r];
        const int copy = seen[truth[r][1]]++;
        if (copy == 0) a.push_back(own);
        if (copy == 1)
            b.push_back({own[email], own[id], own[born], own[given_name] + ' ' + own[surname],
                         own[town], own[postcode], own[address]});
    }
    write("a.csv", as_csv(a));
    write("b.csv", as_csv(b, ";"));
    EXPECT_GT(f1_of("a.csv b.csv --id id=key --one-to-one"), 0.98);
    EXPECT_THAT(
        link("a.csv b.csv --id id=key").err,
        HasSubstr(
            "--field given_name+surname=Name:text --field date_of_birth=DOB:date --field "
            "address=Street:address "
            "--field town=City:category --field postcode=col9:id --field email=Mail:email\n"));
    const table clusters = parse_csv(read("out.csv"));
    EXPECT_EQ(clusters[0], (row{"id", "cluster", "source"}));
    EXPECT_EQ(clusters[a.size()][0], b[1][1]);
    std::map<std::pair<std::string, std::string>, int> members;
    for (const row& each : clusters)
        EXPECT_EQ(++members[std::pair(each[1], each[2])], 1);
    const std::string trained = link("a.csv b.csv --id id=key --save-model m.json").out;
    EXPECT_TRUE(link("a.csv b.csv --id id=key --model m.json").out == trained);
    expect_refusal("weft-link a.csv b.csv --field town:category", "write town=NAME");

    write("a.csv", as_csv({people.begin(), people.begin() + 1900}));
    people.erase(people.begin() + 1, people.begin() + 1900);
    write("b.csv", as_csv(people));
    EXPECT_GT(f1_of("a.csv b.csv --id id --deduplicate"), 0.98);
}

TEST_F(link_tool, scores_by_a_saved_model_as_it_did_when_training) {
    const std::string plain = as_csv(people),
                      trained = result_for(plain, "--save-model m.json --threshold 0.9");
    EXPECT_EQ(result_for(plain, "--model m.json --memory 50kB"), trained);
    EXPECT_NE(result_for(plain, "--model m.json --threshold 0.999999"), trained);
    EXPECT_EQ(result_for(plain, "--model m.json --all-pairs"), trained);
}

// weft 0.1 trained that model on 3,000 made-up people, and wrote those pairs with it.
TEST_F(link_tool, scores_by_a_model_of_version_1_as_that_version_did) {
    ASSERT_EQ(run("cp '" WEFT_STORED_FILES "'/* .").status, 0);
    link("rows.csv --id id --model model-1.json --pairs found.csv --save-model model-2.json");
    EXPECT_EQ(read("found.csv"), read("pairs-1.csv"));
    link("rows.csv --id id --model model-2.json --pairs found.csv");
    EXPECT_EQ(read("found.csv"), read("pairs-1.csv"));
}

TEST_F(link_tool, writes_pairs_whose_weights_add_up_and_obey_the_blocks) {
    link("people.csv --block surname:2+date_of_birth --block email --pairs pairs.csv");
    const table pairs = parse_csv(read("pairs.csv"));
    ASSERT_GT(pairs.size(), 50u);
    EXPECT_THAT(as_csv({pairs[0]}), StartsWith("left_id,right_id,probability,band,same_cluster,"
                                               "weight,against,prior,weight_given_name,"));
    for (std::size_t k = 1; k < pairs.size(); ++k) {
        double sum = 0;
        for (std::size_t share = 7; share < pairs[k].size(); ++share)
            sum += std::stod(pairs[k][share]);
        EXPECT_NEAR(sum, std::stod(pairs[k][5]), 0.005);
        const row &a = people[std::stoul(pairs[k][0])], &b = people[std::stoul(pairs[k][1])];
        EXPECT_TRUE(a[born] == b[born] || a[email] == b[email]) << k;
    }
}

TEST_F(link_tool, blocks_by_the_ends_of_values_and_by_their_neighbours) {
    write("firms.csv", "name\nAcme Tools\nAcme Foods\nBest Tools\nMill Blue\nBlue Mill\nXyzzy\n");
    const auto compared = [&](const std::string& rule) {
        return link("firms.csv --field name:text --block " + rule).err;
    };
    EXPECT_THAT(compared("name:end"), HasSubstr("compared 2 pairs"));
    EXPECT_THAT(compared("name:neighbour"), HasSubstr("compared 7 pairs"));
}

TEST_F(link_tool, keeps_text_as_text_in_a_spreadsheet_and_in_the_report) {
    const row ids{"=1+1", "@x",   "-2+3", "+cmd", "\"a,\"\"b\"", "\"x;=1\"",
                  "-5",   "+4.5", "007",  "1e5",  "a-b"};
    const row written{"'=1+1", "'@x",  "'-2+3", "'+cmd", ids[4], ids[5],
                      "-5",    "+4.5", "007",   "1e5",   "a-b"};
    people = with(town, [](const std::string& name) { return "</td><script>&" + name; });
    people[0][town] = "<img src=x> town";
    for (std::size_t k = 0; k < ids.size(); ++k)
        people[k + 1][id] = ids[k];
    write("<i>.csv", as_csv(people));
    const std::string clusters = link("'<i>.csv' --id id --report r.html").out,
                      page = read("r.html");
    for (const std::string& cell : written)
        EXPECT_THAT(clusters, HasSubstr('\n' + cell + ','));
    EXPECT_THAT(page, HasSubstr("<td>&lt;/td&gt;&lt;script&gt;&amp;"));
    for (const char* const markup : {"<script", "<img", "<i>", "href", "url("})
        EXPECT_THAT(page, Not(HasSubstr(markup)));
    for (const std::string part :
         {"Warnings", "Match weights", "Histogram of scores", "Cluster sizes", "Largest clusters",
          "Least certain clusters", "Blocking", "Doubtful pairs"})
        EXPECT_THAT(page, HasSubstr("<h2>" + part + "</h2>"));
}

TEST_F(link_tool, shows_progress_on_a_terminal_only) {
    EXPECT_THAT(link("people.csv").err, Not(HasSubstr("\r")));
    const outcome shown =
        run("script -qec 'weft-link people.csv --output out.csv' /dev/null </dev/null");
    if (shown.status == 127) GTEST_SKIP() << "there is no program named script";
    EXPECT_THAT(shown.out, HasSubstr("\033[Kscore 100% of 44,850 pairs"));
    EXPECT_THAT(shown.out, HasSubstr("\033[KYou can trust this result"));
}

TEST_F(link_tool, writes_the_same_on_every_system) {
    write("d.csv", "left_id,right_id,decision\n1,2,match\n3,4,different\n");
    const auto on = [&](const std::string& system) {
        const std::string flags = "--max-pairs 5000 --decisions d.csv --backend " + system;
        std::string all = result_for(as_csv(people), flags + " --report r.html");
        all += result_for(as_csv(people), flags + " --review r.csv");
        return all + read("r.html") + read("r.csv");
    };
    const std::string expected = on("cpu");
    for (const std::string system : {"avx2", "vulkan", "cuda"})
        if (run("weft-info --backend " + system).status == 0) {
            EXPECT_TRUE(on(system) == expected) << system;
        }
}

#ifdef WEFT_SMALL_GPU
TEST_F(link_tool, passes_over_a_gpu_without_long_integers) {
    const std::string link = "CUDA_VISIBLE_DEVICES= LD_LIBRARY_PATH=" WEFT_SMALL_GPU
                             ":$LD_LIBRARY_PATH weft-link people.csv";
    const outcome lacking = run("WEFT_TEST_NO_INT64=1 " + link);
    EXPECT_EQ(lacking.status, 0) << lacking.err;
    EXPECT_THAT(lacking.err, ::testing::Not(HasSubstr("vulkan")));
    EXPECT_THAT(run(link).err, HasSubstr("vulkan"));
}
#endif

TEST_F(link_tool, infers_fields_that_do_well_on_public_data) {
    const char* const data = secure_getenv("WEFT_LINKAGE_DATA");
    if (data == nullptr || !std::filesystem::exists(std::filesystem::path(data) / "chicago.csv"))
        GTEST_SKIP() << "the data is not in the folder WEFT_LINKAGE_DATA";
    for (const auto& [name, least] : std::map<std::string, double>{{"fake_1000", 0.965},
                                                                   {"historical_50k", 0.935},
                                                                   {"febrl3", 0.998},
                                                                   {"febrl4", 0.999},
                                                                   {"chicago", 0.88}}) {
        const std::string start = "\"$WEFT_LINKAGE_DATA\"/" + name;
        run("rm truth.csv; cp " + start + ".truth.csv truth.csv");
        EXPECT_GE(f1_of(start + (name == "febrl4" ? "[ab].csv --id id" : ".csv --id id")), least)
            << name;
    }
}

TEST_F(link_tool, has_a_generator_that_repeats_itself_and_skews_names) {
    generate(5000, "--seed 7");
    const table first = people;
    generate(5000, "--seed 7");
    EXPECT_TRUE(people == first);
    generate(5000, "--seed 8");
    EXPECT_FALSE(people == first);
    std::map<std::string, int> bearers;
    for (const row& each : people)
        ++bearers[each[surname]];
    EXPECT_GT(bearers["Smith"], 10);
    EXPECT_GT(bearers.size(), 2000u);
}

} // namespace

// An analyst's whole job: review, decisions, next month's run, and what is handed on.
#include "fixture.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>

namespace {

class link_job : public link_tool {
protected:
    std::map<std::string, std::string> clusters_in(const std::string& name) const {
        std::map<std::string, std::string> found;
        for (const row& each : parse_csv(read(name)))
            found[each[0]] = each[1];
        found.erase("id");
        return found;
    }

    nlohmann::json summary() const { return nlohmann::json::parse(read("s.json")); }
};

TEST_F(link_job, gains_from_a_review_however_a_spreadsheet_saves_it) {
    generate(3000);
    const std::string job =
        "people.csv --id id --field given_name:name --field surname:name --field "
        "date_of_birth:date --field town:category ";
    const double before = f1_of(job + "--review r.csv --summary s.json");
    table review = parse_csv(read("r.csv"));
    EXPECT_THAT(as_csv({review[0]}),
                StartsWith("left_id,right_id,decision,probability,same_cluster,"
                           "left_given_name,right_given_name,"));
    EXPECT_EQ(summary()["counts"]["pairs_to_review"], review.size() - 1);
    ASSERT_GT(review.size(), 20u);
    auto truth = clusters_in("truth.csv");
    table retyped = review;
    for (std::size_t k = 1; k + 3 < review.size(); ++k) {
        EXPECT_EQ(review[k][2], "");
        EXPECT_EQ(review[k][7], people[std::stoul(review[k][0])][surname]);
        const bool is_match = truth[review[k][0]] == truth[review[k][1]];
        review[k][2] = is_match ? "match" : "different";
        retyped[k][2] =
            is_match ? (k % 2 == 0 ? " Match" : "YES") : (k % 2 == 0 ? "Different " : "n");
        retyped[k][0] += ".0";
    }
    write("d.csv", as_csv(review));
    EXPECT_GT(f1_of(job + "--decisions d.csv --review r2.csv"), before);
    auto found = clusters_in("out.csv");
    for (std::size_t k = 1; k + 3 < review.size(); ++k) {
        EXPECT_EQ(found[review[k][0]] == found[review[k][1]], review[k][2] == "match") << k;
        EXPECT_THAT(read("r2.csv"), Not(HasSubstr('\n' + review[k][0] + ',' + review[k][1] + ',')));
    }
    retyped[0][2] = "Decision";
    write("d.csv", "\ufeffChecked in May\r\n\r\n" + as_csv(retyped, ";", "\r\n") + ";;;\r\n");
    EXPECT_TRUE(link(job + "--decisions d.csv").out == read("out.csv"));
}

TEST_F(link_job, finds_the_ids_that_a_spreadsheet_respells_and_guards_the_others) {
    const row ids{"007", "1234567890123", "1-2", "=1+1", "1e5", "MAR1", "08", "8", "a-17", "1.50"},
        written{"007", "'1234567890123", "'1-2", "'=1+1", "'1e5", "'MAR1", "'08",
                "'8",  "a-17",           "'1.50"};
    table rows{{"id", "name"}};
    for (std::size_t k = 0; k < ids.size(); ++k)
        rows.push_back({ids[k], std::string(5, static_cast<char>('a' + k / 2))});
    write("in.csv", as_csv(rows));
    const std::string job = "in.csv --id id --field name:id --threshold 0.999 --output out.csv ";
    link(job + "--review r.csv");
    table review = parse_csv(read("r.csv"));
    ASSERT_EQ(review.size(), 6u);
    for (std::size_t k = 1; k < review.size(); ++k) {
        EXPECT_EQ(row(review[k].begin(), review[k].begin() + 2),
                  (row{written[2 * k - 2], written[2 * k - 1]}));
        review[k][2] = "match";
    }
    review[1][0] = "7";
    write("d.csv", as_csv(review));
    EXPECT_THAT(link(job + "--decisions d.csv").err, HasSubstr("10 rows in 5 clusters"));
}

TEST_F(link_job, keeps_cluster_numbers_when_rows_come_go_and_move) {
    generate(1000);
    write("may.csv", as_csv({people.begin(), people.begin() + 801}));
    link("may.csv --id id --output c.csv --with-columns");
    const auto may = clusters_in("c.csv");
    table june(people.rbegin(), people.rend() - 101);
    june.insert(june.begin(), people[0]);
    write("june.csv", as_csv(june));
    EXPECT_THAT(link("june.csv --id id --previous c.csv --output c.csv --summary s.json").err,
                testing::ContainsRegex("cluster numbers: [0-9]+ kept, [0-9]+ new"));
    std::set<std::string> used, added;
    for (const auto& [key, number] : may)
        used.insert(number);
    std::size_t changed = 0;
    for (const auto& [key, number] : clusters_in("c.csv")) {
        changed += may.contains(key) && may.at(key) != number ? 1 : 0;
        if (!used.contains(number)) added.insert(number);
    }
    const nlohmann::json counted = summary()["previous"];
    EXPECT_LE(changed, 3u);
    EXPECT_EQ(counted["new"], added.size());
    EXPECT_EQ(counted["kept"].get<std::size_t>() + counted["retired"].get<std::size_t>(),
              used.size());

    write("d.csv", "left_id,right_id,decision\n200,300,match\n");
    link("june.csv --id id --previous c.csv --decisions d.csv --summary s.json");
    EXPECT_EQ(summary()["previous"]["merges"], 1);
}

TEST_F(link_job, knows_its_own_outputs_whatever_the_columns_and_folders_are_called) {
    people[0][town] = "@town";
    write("a.csv", as_csv(people));
    run("mkdir -p may/a may/b june/a june/b; cp a.csv may/a/x.csv; (head -1 a.csv; tail -100 "
        "a.csv) >may/b/x.csv; cp -r may/* june");
    link("may/a/x.csv may/b/x.csv --id id --with-columns --output c.csv --review r.csv");
    const std::string next = "june/b/x.csv june/a/x.csv --id id --previous c.csv --decisions r.csv";
    EXPECT_THAT(link(next).err, HasSubstr(" 0 new, 0 retired; 0 merges, 0 splits"));
}

TEST_F(link_job, merges_clusters_and_keeps_the_columns_as_text) {
    write("in.csv",
          "key,name,born,size,note\n1,Ann Lee,1900-01-01,=1+1,\n2,Ann Lee,1900-01-01,n/a,\"a,b\"\n"
          "3,ANN LEE,1980-02-03,NULL,\n4,Bob Ray,1900-01-01,,x\n");
    const std::string job = "in.csv --id key --field name:text --field born:date ";
    EXPECT_EQ(link(job + "--with-columns --merged m.csv").out,
              "id,cluster,key,name,born,size,note\n1,1,1,Ann Lee,1900-01-01,'=1+1,\n"
              "2,1,2,Ann Lee,1900-01-01,n/a,\"a,b\"\n3,1,3,ANN LEE,1980-02-03,NULL,\n"
              "4,2,4,Bob Ray,1900-01-01,,x\n");
    EXPECT_EQ(read("m.csv"),
              "cluster,size,key,name,born,size (input),note\n"
              "1,3,1,Ann Lee,1980-02-03,'=1+1,\"a,b\"\n2,1,4,Bob Ray,1900-01-01,,x\n");
}

TEST_F(link_job, opens_each_summary_with_the_verdict) {
    generate(2000);
    const outcome shown =
        link("people.csv --truth truth.csv --summary s.json --report r.html --threads 1");
    const nlohmann::json all = summary();
    const std::string verdict = all["verdict"];
    EXPECT_THAT(verdict, StartsWith("You can trust this result"));
    EXPECT_THAT(shown.err, StartsWith(verdict + '\n'));
    EXPECT_THAT(read("r.html"), HasSubstr("</h1><p class='verdict high'>" + verdict));
    for (const char* const measure : {"precision", "recall"})
        EXPECT_NEAR(all["estimated"][measure], all["truth"][measure], 0.03);
    EXPECT_EQ(all["counts"]["rows"], 2000);
    EXPECT_EQ(all["fields"][1],
              nlohmann::json::parse(R"({"name":"surname","kind":"name","columns":[["surname"]]})"));
    EXPECT_EQ(all["threads"], 1);
    EXPECT_GT(all["times"]["total"], all["times"]["train"]);
    EXPECT_TRUE(link("people.csv").out == shown.out);
    EXPECT_THAT(link("people.csv --block email").err, HasSubstr("that the blocking kept from"));
    EXPECT_THAT(link("people.csv --field town:category --summary s.json").err,
                StartsWith("Do not rely on this result"));
    EXPECT_TRUE(summary()["estimated"]["recall"].is_null());
}

TEST_F(link_job, links_three_gzipped_files_and_measures_on_some_rows) {
    generate(1500, "--repeated 60");
    for (const std::size_t part : {0, 1, 2}) {
        table own{people[0]};
        for (std::size_t r = 1 + part; r < people.size(); r += 3)
            own.push_back(people[r]);
        for (row& each : own)
            if (part == 0) each.pop_back();
        if (part == 2) own[0][surname] = "Last Name";
        write(std::string(1, static_cast<char>('a' + part)), as_csv(own));
    }
    run("gzip a; head -100 b | gzip >b.gz; tail -n +101 b | gzip >>b.gz");
    const std::string job = "a.gz b.gz c --id id --deduplicate ";
    EXPECT_GT(f1_of(job + "--with-columns"), 0.97);
    const std::string clusters = read("out.csv");
    EXPECT_THAT(clusters,
                StartsWith("id,cluster,source,given_name,surname,date_of_birth,address,town,"
                           "postcode,email,Last Name\n1,1,a.gz,"));
    const std::string fields = link(job + "--output out.csv").out;
    EXPECT_THAT(fields, HasSubstr("--field 'surname=surname=Last Name:name'"));
    EXPECT_THAT(fields, HasSubstr("--field =email=email:email"));
    EXPECT_TRUE(link(job + "--with-columns " + fields.substr(8, fields.find('\n') - 8)).out ==
                clusters);

    run("head -700 truth.csv >some.csv");
    const outcome measured = link(job + "--truth some.csv --summary s.json");
    EXPECT_THAT(measured.err, HasSubstr("the truth covers 699 of the rows"));
    EXPECT_GT(summary()["truth"]["precision"], 0.97);
    expect_refusal("cat b.gz c >mixed && weft-link mixed",
                   "mixed is compressed with gzip, and is damaged");
}

TEST_F(link_job, has_help_that_fits_a_screen) {
    const table lines = parse_csv(run("weft-link --help | tr , ' '").out);
    EXPECT_LE(lines.size(), 24u);
    for (const row& line : lines)
        EXPECT_LE(line[0].size(), 80u) << line[0];
}

} // namespace

// Every row of a file becomes one record, with its cells as they were typed, or the file is
// refused.
#include "fixture.hpp"

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace {

class link_rows : public link_tool {
protected:
    /// The cells of a column, as the output quotes them when they are the ids.
    row column_of(const std::string& bytes, const std::string& name,
                  const std::string& flags = "") const {
        write("in.csv", bytes);
        const std::string out =
            link("in.csv --id " + name + " --field " + name + ":category " + flags).out;
        row ids;
        bool is_quoted = false;
        for (std::size_t start = out.find('\n') + 1, i = start; i < out.size(); ++i) {
            is_quoted = is_quoted != (out[i] == '"');
            if (is_quoted || out[i] != '\n') continue;
            ids.push_back(out.substr(start, out.rfind(',', i) - start));
            start = i + 1;
        }
        return ids;
    }

    std::size_t records_in(const std::string& bytes, const std::string& flags = "") const {
        write("in.csv", bytes);
        return parse_csv(link("in.csv " + flags).out).size() - 1;
    }

    void expect(const std::string& bytes, const std::string& cause) const {
        write("in.csv", bytes);
        SCOPED_TRACE(bytes.substr(0, 200));
        expect_refusal("weft-link in.csv", cause);
    }

    /// Rows of a name, an address and a town, each of few kinds.
    static std::string neighbours(std::size_t count, const std::string& separator = ",") {
        const row names{"Bob Ray", "Cy Fox", "Di Orr"}, towns{"York", "Hull"};
        table rows;
        for (std::size_t k = 0; k < count; ++k)
            rows.push_back({names[k % 3], std::to_string(k + 1) + " Elm Road", towns[k % 2]});
        return as_csv(rows, separator);
    }

    static table stock(const std::string& second, const std::string& fifth) {
        return {{"id", "item", "shop"}, {"1", "lamp", "York"}, {"2", second, "Hull"},
                {"3", "desk", "Bath"},  {"4", "sofa", "Ely"},  {"5", fifth, "York"},
                {"6", "bed", "Rye"}};
    }
};

TEST_F(link_rows, keep_stray_quotes_as_typed) {
    for (const std::string separator : {",", ";", "\t", "|"})
        for (const std::string end : {"\n", "\r\n", "\r"})
            EXPECT_EQ(
                column_of(as_csv(stock("\"Pro\" monitor", "TV 55\""), separator, end), "item"),
                (row{"lamp", R"("""Pro"" monitor")", "desk", "sofa", R"("TV 55""")", "bed"}));
    EXPECT_EQ(column_of("id,note,item\n1,\"a\nb\",TV 55\"\n2,c,\"Bud\" Smith", "item"),
              (row{R"("TV 55""")", R"("""Bud"" Smith")"}));
}

TEST_F(link_rows, read_quotes_that_were_not_doubled) {
    for (const auto& [typed, written] : std::vector<std::pair<std::string, std::string>>{
             {R"("Jo "Bud" Lee, Jr")", R"("Jo ""Bud"" Lee, Jr")"},
             {R"("Bud" and "Lou")", R"("""Bud"" and ""Lou""")"},
             {R"("Lee, Jo" Jr")", R"("""Lee, Jo"" Jr""")"},
             {R"("TV 55"")", R"("TV 55""")"},
             {R"("a \"b\", c")", R"("a \""b\"", c")"}})
        EXPECT_EQ(column_of(as_csv(stock(typed, "\"x,y\"")), "item").at(1), written) << typed;
}

TEST_F(link_rows, are_not_swallowed_between_two_stray_quotes) {
    for (const table& rows : {stock("\"Pro monitor", "TV 55\""), stock("\"", "x\"")}) {
        for (const std::string separator : {",", ";", "|", ", "})
            expect(as_csv(rows, separator),
                   "in.csv:3: a quote opens here and would swallow the rows up to line 6");
        EXPECT_EQ(records_in(as_csv(rows, "\t")), 6u);
        EXPECT_EQ(records_in(as_csv(rows), "--quotes none"), 6u);
        EXPECT_EQ(records_in(as_csv(rows), "--quotes standard"), 3u);
    }
    expect("name,item\nann,\"Pro\nbob,TV 55\"", "in.csv:2: a quote opens here and would swallow");
    expect("id,item,shop\n1,\"Pro, York\n2, TV 55\",Hull\n", "would swallow");
    expect("item\n\"Pro\nlamp\nTV 55\"\n", "would swallow the rows up to line 4");
    expect("id,item,shop\n1,\"Pro,York\n2,lamp,55\"\n3,bed,Rye\n", "would swallow");
    expect("id,name,item\n1,Cy,\"Pro\nnew,Di,TV 55\"\n3,Ed,mug\n", "would swallow");
    expect("id,item\n1,\"Pro\nNA,TV 55\"\n3,mug\n", "would swallow");
    expect("name,city,item\nEd,Rye,\"Pro, big\nFay,Ayr,TV 55\"\nJo,Ely,mug\n", "would swallow");
    expect("name, city, item\nBob,, \"Pro\nDi, Ely, TV 55\"\nEd, Rye, mug\n", "would swallow");
    expect("name,address,city\nEd,Rye,\"Pro\n" + neighbours(9, ", ") + "Di, Ely, TV 55\"\n",
           "would swallow");
    expect("id,item\n1,lamp\n2,\"Pro", "in.csv:3: a quote opens here and is never closed");
    EXPECT_EQ(column_of("id\titem\n1\t\"Pro\n2\t\"Max", "item"), (row{R"("""Pro")", R"("""Max")"}));
}

TEST_F(link_rows, may_have_cells_of_several_lines) {
    EXPECT_EQ(column_of("name,address\nann,\"1 High St\nFlat 2, Hull\nKent, UK\"\nbob,x\n", "name"),
              (row{"ann", "bob"}));
    EXPECT_EQ(column_of("id,tags\n1,\"a\nred,green\"\n2,x\n", "id"), (row{"1", "2"}));
    EXPECT_THAT(link("in.csv").err, HasSubstr("in.csv:2: the lines of a quoted cell are taken"));
    EXPECT_EQ(records_in("address,name\n\"1 High St,\nYork\",Bob Ray\nBath,Cy Fox\n"), 2u);
    EXPECT_EQ(records_in("name,address,city\nAl,\"Flat 2,\nRose Court,\nElm Rd, Ham\",Hull\n" +
                         neighbours(3)),
              4u);
    EXPECT_EQ(column_of("name\tnote\nann\t\"a\nb\"\nbob\tx\n", "note"), (row{"\"a\nb\"", "x"}));
}

TEST_F(link_rows, keep_the_spaces_and_line_ends_of_ids) {
    const std::string ids = "id,name\n 7,ann\n7,bob\n8 ,cy\n\"a\r\nb\",di\n\"a\rb\",ed\n";
    EXPECT_EQ(column_of(ids, "id"), (row{"\" 7\"", "7", "\"8 \"", "\"a\r\nb\"", "\"a\rb\""}));
    EXPECT_EQ(column_of("name, id\nann, 7\nbob, \" 8\"\n", "id"), (row{"7", "\" 8\""}));

    write("in.csv", "id,name\n 7,ann\n7,bob\n8,ann\n");
    write("truth.csv", "id,cluster\n7,2\n 7,1\n8.0,1.0\n");
    EXPECT_EQ(f1_of("in.csv --id id"), 1);
}

TEST_F(link_rows, are_ragged_with_an_empty_cell_too_many) {
    const table rows{{"name", "address", "city", "zip"},
                     {"Ann Lee", "1 High St", "York", "Y1"},
                     {"Cy Fox", "3 Elm Rd", "Bath", ""}};
    const std::string bob = "Bob Ray,Flat 2, Mill Lane,Hull,", plain = as_csv(rows);
    expect(plain + bob, "in.csv:4: the row has 5 cells, but the header has 4");
    expect(as_csv(rows, ",", ",\n") + bob + ',', "in.csv:4: the row has 6 cells");
    const std::string body = plain.substr(plain.find('\n') + 1);
    expect("name,address,city,zip,\n" + body + bob + "H2", "5 cells, but most rows have 4");
    EXPECT_EQ(records_in("name,address,city,zip,\n" + body), 2u);
    EXPECT_EQ(records_in("name,address,city,zip\n" + as_csv({rows[1], rows[2]}, ",", ",\n")), 2u);
}

TEST_F(link_rows, of_joined_exports_are_all_records_and_their_headers_none) {
    const std::string clean = result_for(as_csv(people)), header = as_csv({people[0]});
    const std::string first = as_csv({people.begin() + 1, people.begin() + 151}),
                      second = as_csv({people.begin() + 151, people.end()}),
                      strange = "k,f1,f2,f3,f4,f5,f6,f7\n";
    table reordered(people.begin() + 150, people.end());
    reordered[0] = people[0];
    for (row& each : reordered)
        std::swap(each[surname], each[town]);
    const std::vector<std::string> joinings{
        header + first + header + second, header + first + as_csv(reordered),
        "\ufeff" + header + first + "\ufeff" + header + header + second + header,
        "Members, May 1\n" + header + first + "Members, May 8\n\n" + header + second,
        header + first + "ID,First name,Last name,DOB,Street,City,ZIP,E-mail\n" + second};
    for (const std::string& saved : joinings)
        EXPECT_EQ(result_for(saved), clean) << saved.substr(0, 150);
    EXPECT_THAT(link("in.csv").err, HasSubstr("in.csv:152: this is a header again"));

    EXPECT_EQ(records_in(strange + first + header + second), 300u);
    expect(first + header + second, "--header-line 0");
    expect(as_csv({people[1]}) + header + second, "--header-line 0");
    expect(header + first + "id,given_name,surname,date_of_birth,address,town,postcode,phone\n",
           "in.csv:152: this is a header, but its column \"phone\" is not that of line 1");

    write("truth.csv", read("truth.csv").insert(0, "id,cluster\n"));
    EXPECT_GT(f1_of("people.csv"), 0.9);
}

// Threads take stretches of 256 KB, which here start within quotes and below another header.
TEST_F(link_rows, of_a_large_file_are_read_as_from_its_top) {
    std::string text = "id,name,note\r\n", expected = "id,cluster,name,note\n";
    std::size_t lines = 1;
    for (int k = 1; k <= 3000; ++k) {
        const std::string key = std::to_string(k), name = "n" + key;
        const bool is_long = k / 500 % 2 == 1, is_swapped = k > 2200;
        const std::string note = is_long
                                     ? "\"a" + std::string(300, '\n') + std::string(300, 'z') + '"'
                                     : std::string(400, 'y');
        if (k == 2201) text += "id,note,name\r\n";
        text += as_csv({{key, is_swapped ? note : name, is_swapped ? name : note}}, ",", "\r\n");
        expected += as_csv({{key, key, name, note}});
        lines += (is_long ? 301 : 1) + (k == 2201 ? 1 : 0);
    }
    const std::string flags = " --id id --field name:id --block name --with-columns";
    write("in.csv", text);
    EXPECT_TRUE(link("in.csv" + flags).out == expected);
    write("in.csv", text + "7,x,y\r\n");
    expect_refusal("weft-link in.csv" + flags, "in.csv:" + std::to_string(lines + 1) +
                                                   ": the id \"7\" is repeated from line 8");
    write("in.csv", text.insert(text.find("\n1400,") + 1, "1,2\r\n"));
    expect_refusal("weft-link in.csv" + flags, "in.csv:151401: the row has 2 cells");
}

TEST_F(link_rows, with_no_header_are_refused_until_that_is_said) {
    for (const std::string bare :
         {"Ann Lee,12 High Street,York\nBob Ray,3 Mill Lane,Hull\nCy Fox,8 Elm Road,Bath\n",
          "Ann Lee,Rose Cottage\nBob Ray,3 Mill Lane\nCy Fox,8 Elm Road\n",
          "Ann Lee,High Street\nBob Ray,Mill Lane\nCy Fox,Elm Road\n",
          "Ann Lee,School Lane\nBob Ray,Mill Lane\nCy Fox,Elm Road\n",
          "Ann,Key,12 Mill Lane\nBob,Ray,2 Elm Road\nCy,Fox,3 Park Way\n",
          "Lon,Price,Mobile\nBob,Ray,Hull\nCy,Fox,Bath\n",
          "Ann Lee,Tel Aviv\nBob Ray,Hull\nCy Fox,Bath\n", "Ann Lee\nBob Ray\nCy Fox\n",
          "Acme Company;Flat 2;YO1 7HH\nBolt Ltd;Unit 9;HU2 8AB\nCog plc;Bay 4;BA1 1AA\n"}) {
        expect(bare, "--header-line 0");
        EXPECT_EQ(records_in(bare, "--header-line 0"), 3u);
    }
    for (const std::string first : {"Zoe Patel,12 Mill Lane,Leeds\n", "AL WU,12 MILL LANE,ELY\n"})
        expect(first + neighbours(300), "--header-line 0");
}

TEST_F(link_rows, of_another_shape_above_the_header_are_no_title) {
    const std::string below = "name,address,city\n" + neighbours(100);
    std::string pairs;
    for (int k = 0; k < 20; ++k)
        pairs += "Ann Lee,Leeds\n";
    for (const std::string& above : {"Wer;Weg;Ort\n" + neighbours(3, ";"), "who,where\n" + pairs})
        expect(above + below, "in.csv:");
    expect("Ann Lee,York,\nname,city,item\nBob Ray,York,pen\nCy Fox,Hull,ink\n", "--header-line");
    EXPECT_EQ(records_in("City:,York,\nname,city,item\nBob Ray,York,pen\nCy Fox,Hull,ink\n"), 2u);
}

TEST_F(link_rows, may_stand_under_unfamiliar_names) {
    for (const std::string header :
         {"wer,wo", "WER,WO", "a,b", "col1,col2", "Wer,Customer Ref No", "Имя,Город", "Wer,Adres"})
        EXPECT_EQ(records_in(header + "\nAnn Lee,York\nBob Ray,Hull\n"), 2u) << header;
    write("in.csv", "Ann Lee,Key West\nBob Ray,Hull\nCy Fox,Bath\n");
    EXPECT_THAT(link("in.csv").err, HasSubstr("if it is a record, give --header-line 0"));
    EXPECT_EQ(records_in("Wer,Wieviel\nAnn,1.5\nBob,2.5\n"), 2u);
    EXPECT_EQ(records_in("Wer,Wo\nAnn,York\nBob,Hull\n", "--field wer:name"), 2u);
}

TEST_F(link_rows, may_be_very_wide_or_hold_long_texts) {
    table wide(4, row(16'000));
    for (std::size_t k = 0; k < wide[0].size(); ++k)
        for (std::size_t r = 0; r < wide.size(); ++r)
            wide[r][k] = (r == 0 ? "c" : "v" + std::to_string(r % 2) + '-') + std::to_string(k);
    EXPECT_EQ(records_in(as_csv(wide)), 3u);
    EXPECT_EQ(parse_csv(link("in.csv in.csv").out).size(), 7u);

    const std::string numbers = run("seq -s ' ' 12000").out;
    write("in.csv", "name,essay\nann," + numbers + "ann,abc" + numbers + "bob,b " + numbers);
    link("in.csv --field name:name --field essay:address --threshold 0.0001 --report r.html");
    EXPECT_THAT(read("r.html"), HasSubstr("<td>32 edits apart</td>"));
    link("in.csv --field essay:alias_list --save-model m.json");
    EXPECT_THAT(read("m.json"), Not(HasSubstr("similar_part")));
}

} // namespace

// Files as people save them give the result of a clean file.
#include "fixture.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <cstddef>
#include <ctime>
#include <string>
#include <vector>

namespace {

std::string upper(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::toupper(c); });
    return text;
}

TEST_F(link_tool, reads_any_separator_line_end_title_and_blank_rows) {
    const std::string plain = as_csv(people), clean = result_for(plain);
    ASSERT_THAT(clean, HasSubstr(",match,"));
    table gaps = people;
    gaps.insert(gaps.begin() + 9, {{""}, {" "}, row(8)});
    for (const std::string& saved :
         {"\xef\xbb\xbf" + as_csv(people, ",", "\r\n"), as_csv(people, ";", "\r"),
          as_csv(people, "\t"), as_csv(people, "|"), as_csv(people, ", "),
          as_csv(people, ",", ",\n"), plain.substr(0, plain.size() - 1), as_csv(gaps) + "\n\n",
          "Members, 2024\n\n" + as_csv(people, ";"), "sep=;\n" + as_csv(people, ";"),
          "Members,by,Jo,on,2024-05-06,for,all,jo@example.org\n" + plain,
          "Members,,,,,,,\nExported,2024-05-06,,,,,,\n,,,,,,,\n" + plain})
        EXPECT_EQ(result_for(saved), clean) << saved.substr(0, 150);
    EXPECT_THAT(link("in.csv").err, HasSubstr("in.csv:4: this is taken as the header"));
    write("in.csv", plain + "Total,,,,,,9,\n");
    EXPECT_THAT(link("in.csv").err, HasSubstr("in.csv:302: this looks like a row of totals"));
    write("in.csv", "item,price,weight\n,$,(kg)\nlamp,9,2\n");
    EXPECT_THAT(link("in.csv").err, HasSubstr("in.csv:2: this looks like a row of units"));
}

TEST_F(link_tool, reads_quotes_any_case_and_the_words_for_missing) {
    const std::string clean = result_for(as_csv(people));
    EXPECT_EQ(result_for(as_csv(with(address,
                                     [](std::string text) {
                                         return "\"\"\"" +
                                                text.replace(text.find(' '), 1, "\"\",\r\n") + '"';
                                     }))),
              clean);
    EXPECT_EQ(upper(result_for(upper(as_csv(people)))), upper(clean));

    const std::array missing{"NA", "n/a", "NULL", "None", "-", "?", " ", "#N/A", "NaN", "Unknown"};
    table spelled = people;
    for (std::size_t r = 0; r < spelled.size(); ++r)
        std::ranges::replace(spelled[r], std::string(), missing[r % missing.size()]);
    EXPECT_EQ(result_for(as_csv(spelled)), clean);
}

TEST_F(link_tool, reads_the_encoding_that_is_named) {
    people = with(surname, [](const std::string& name) {
        return name.find("á") != name.npos ? "Müller" : name;
    });
    const std::string clean = result_for(as_csv(people));
    for (const std::string encoding : {"WINDOWS-1252", "UTF-16"}) {
        write("in.csv", as_csv(people));
        const std::string bytes = run("iconv -f UTF-8 -t " + encoding + " in.csv").out;
        EXPECT_EQ(result_for(bytes, "--encoding " + encoding), clean);
        expect_refusal("weft-link in.csv", "--encoding");
    }
}

TEST_F(link_tool, reads_each_file_in_its_own_way) {
    write("a.csv", "id,name,born\né1,Zoë,03/04/2001\n");
    write("b.csv", "\xe9"
                   "2:Zo\xeb:04/03/2001\n");
    write("t.csv", "\xe9"
                   "1,x\n\xe9"
                   "2,x\n");
    const std::string both = "a.csv b.csv --id id=column1 --field born=column3:date ",
                      own = "--encoding b.csv=WINDOWS-1252 --delimiter b.csv=: --header-line "
                            "b.csv=0 --date-order dmy --date-order b.csv=mdy ";
    EXPECT_EQ(link(both + own).out, "id,cluster,source\né1,1,a.csv\né2,1,b.csv\n");
    EXPECT_THAT(
        link(both + own + "--truth t.csv --encoding t.csv=LATIN1 --header-line t.csv=0").err,
        HasSubstr("F1 1.0000"));
    expect_refusal("weft-link " + both, "as in --encoding b.csv=WINDOWS-1252");
    expect_refusal("weft-link " + both + "--encoding c.csv=LATIN1", "as in b.csv=LATIN1");
    expect_refusal("weft-link " + both + "--encoding UTF-8 --encoding LATIN1", "FILE=VALUE");
}

TEST_F(link_tool, names_both_orders_of_dates_and_quotes_cells_as_typed) {
    std::string dates = "name,born\nann,03/25/2001\nann,25/03/2001\ncy,31.2.2001\n";
    for (int day = 13; day < 22; ++day)
        dates += "x" + std::to_string(day) + ',' + std::to_string(day) + "/05/1990\n";
    write("in.csv", dates);
    const outcome found = link("in.csv --field born:date");
    EXPECT_THAT(found.out, StartsWith("id,cluster\n1,1\n2,1\n3,2\n"));
    EXPECT_THAT(found.err, HasSubstr("day-first dates (dmy), such as \"25/03/2001\" on line 3, and "
                                     "month-first dates (mdy), such as \"03/25/2001\" on line 2"));
    EXPECT_THAT(found.err, HasSubstr("1 of 12 values are no valid date and are compared as text; "
                                     "the first is \"31.2.2001\""));
}

TEST_F(link_tool, reads_the_usual_spellings_of_dates) {
    people = with(born, [](const std::string& date) {
        return date.substr(8) > "28" ? date.substr(0, 8) + "28" : date;
    });
    const std::string clean = result_for(as_csv(people));
    for (const char* const format :
         {"%d/%m/%Y", "%-m/%-d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%Y%m%d", "%d%m%Y", "%-d %B %Y",
          "%d-%b-%y", "%a %b %-dth %Y", "%m/%d/%y", "%Y-%m-%dT00:00:00Z", "%-m/%-d/%Y 12:00 AM",
          "%m/%d/%Y 12 AM", "%F UTC", "%Y%m%d000000", "%a %b %d 00:00:00 CET %Y",
          "%a %b %d %Y 00:00:00 GMT+0000 (UTC)", "days"})
        EXPECT_EQ(result_for(as_csv(
                      with(born,
                           [&](const std::string& date) {
                               std::tm parts{};
                               strptime(date.c_str(), "%Y-%m-%d", &parts);
                               char text[60];
                               return format == std::string("days")
                                          ? std::to_string(timegm(&parts) / 86400 + 25569)
                                          : std::string(text, std::strftime(text, sizeof text,
                                                                            format, &parts));
                           }))),
                  clean)
            << format;
}

TEST_F(link_tool, takes_a_remark_among_dates_for_text) {
    people[1][born] = "14:05 (or later) GMT";
    write("in.csv", as_csv(people));
    EXPECT_THAT(link("in.csv").err, HasSubstr("no valid date"));
}

TEST_F(link_tool, asks_for_the_order_of_dates_that_do_not_show_it) {
    write("a.csv", "name,born\nann,2001-03-04\nbob,2002-05-06\n");
    write("b.csv", "name,born\nann,\nann,03/04/2001\nbob,05/06/2002\n");
    const std::string both =
        "a.csv b.csv --field name:name --field born:date --report r.html --threshold 0.9999999";
    expect_refusal("weft-link " + both, "b.csv:3: column \"born\" does not show the order of day");
    const std::string swapped = "<td>03/04/2001</td><td>day and month swapped</td>",
                      equal = "<td>03/04/2001</td><td>equal</td>";
    link(both + " --date-order mdy");
    EXPECT_THAT(read("r.html"), HasSubstr(equal));
    link(both + " --date-order BORN:dmy");
    EXPECT_THAT(read("r.html"), HasSubstr(swapped));
    expect_refusal("weft-link " + both + " --date-order died:dmy", "no column \"died\"");

    write("mixed.csv", "name,born\nann,25/03/2001\nbob,03/25/2001\n");
    expect_refusal("weft-link mixed.csv", "--date-order");
}

TEST_F(link_tool, reads_decimal_commas_and_thousands) {
    people[0][postcode] = "income";
    people = with(postcode, [](std::string code) {
        return code.size() == 5 && code.find_first_not_of("0123456789") == code.npos ? code : "";
    });
    const auto spelled = [&](const std::string& thousands, const std::string& mark) {
        return as_csv(
            with(postcode,
                 [&](std::string code) { return code.insert(4, mark).insert(1, thousands); }),
            ";");
    };
    const std::string clean = result_for(spelled("", "."));
    EXPECT_THAT(link("in.csv").err, HasSubstr("--field income:number"));
    for (const std::string& saved : {spelled("", ","), spelled(".", ","), spelled("\u00a0", ","),
                                     spelled(",", "."), spelled("'", ".")})
        EXPECT_EQ(result_for(saved), clean) << saved.substr(0, 200);

    write("in.csv", "name;height\nann;1,650\nann;1,655\n");
    EXPECT_THAT(link("in.csv").err, HasSubstr("\"1,650\" is read as 1.650"));
    EXPECT_THAT(link("in.csv --decimal point").err, Not(HasSubstr("is read as")));
}

TEST_F(link_tool, takes_a_file_without_a_header_only_when_told) {
    const std::string clean = link("people.csv").out;
    write("bare.csv", as_csv({people.begin() + 1, people.end()}));
    expect_refusal("weft-link bare.csv", "bare.csv:1: this looks like data");
    write("words.csv", "Ann,Lee,York\nBob,Lee,Hull\nAnn,Low,York\n");
    expect_refusal("weft-link words.csv", "words.csv:1: this looks like data");
    EXPECT_EQ(parse_csv(link("bare.csv --header-line 0").out).size(), people.size());
    EXPECT_EQ(link("bare.csv --header-line 0 --field column2:name --field column3:name --field "
                   "column4:date --field column5:address "
                   "--field column6:category --field column7:id --field column8:email")
                  .out,
              clean);
}

} // namespace

// Bad input gets one line, and earlier output stays.
#include "fixture.hpp"

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace {

class link_refusals : public link_tool {
protected:
    void expect(const std::string& arguments, const std::string& cause,
                const std::string& before = "") const {
        write("out.csv", "earlier");
        expect_refusal(before + "weft-link --output out.csv " + arguments, cause);
        EXPECT_EQ(read("out.csv"), "earlier");
        for (const auto& entry : std::filesystem::directory_iterator(folder))
            EXPECT_THAT(entry.path().filename().string(), Not(StartsWith(".weft")));
    }

    void expect_for(const std::string& bytes, const std::string& arguments,
                    const std::string& cause) const {
        write("in.csv", bytes);
        expect("in.csv " + arguments, "in.csv:" + cause);
    }
};

TEST_F(link_refusals, name_the_file_the_line_and_the_cause) {
    const std::string top = "id,name,town\n1,\"ann\nlee\",york\n\n2,bob,bath\n3,cy,hull\n";
    expect_for(top, "--field dob:date", "1: there is no column \"dob\", only id, name, town");
    expect_for(top, "--id key", "1: there is no column \"key\"");
    expect_for(top + "2,di,ely\n", "--id id", "7: the id \"2\" is repeated from line 5");
    expect_for(top + ",di,ely\n", "--id id", "7: the id in column \"id\" is empty");
    expect_for(top + "4,di\n", "", "7: the row has 2 cells, but the header has 3");
    expect_for(top + "4,di,ely,kent\n", "", "7: the row has 4 cells");
    expect_for(top + "4,d\xe9,ely\n", "", "7: this is not valid UTF-8");
    expect_for(top + "4,d\xf6\xaf\x9a\x90,ely\n", "", "7: this is not valid UTF-8");
    expect_for(top + "4,\"di,ely\n5,ed,rye\n", "", "7: a quote opens here and is never closed");
    expect_for(top + "4,\"di,ely\n5,\"ed\",rye\n", "",
               "7: a quote opens here and is not closed properly by line 8");
    expect_for("", "", "1: there is no table");
    expect_for("id,name\n", "", "1: there are no rows");
    expect_for("id,land,notes\n1,uk,a\n2,uk,b\n3,uk,c\n", "", " no column is worth comparing");
    expect_for("\"a\x1b[2J\nb\",c\nx,y\n", "--id z",
               "1: there is no column \"z\", only a\\x1b[2J\\x0ab");
    expect("absent.csv", "cannot read absent.csv: No such file");
}

TEST_F(link_refusals, name_a_format_that_is_not_csv) {
    using namespace std::string_literals;
    for (const auto& [bytes, format] : std::vector<std::pair<std::string, std::string>>{
             {"PK\3\4\x14\0xl/workbook.xml"s, "an Excel workbook (.xlsx), which this program "
                                              "cannot read; save the sheet as CSV"},
             {"PK\3\4mimetypeapplication/vnd.oasis.opendocument.spreadsheet", "an OpenDocument"},
             {"PK\3\4people.csv", "a zip archive"},
             {"\xd0\xcf\x11\xe0\xa1\xb1", "an Excel workbook (.xls)"},
             {"PAR1\x15\4PAR1", "a Parquet file"},
             {"SQLite format 3\0"s, "an SQLite database"},
             {"\x1f\x8b\x08", "compressed with gzip, and is cut short"},
             {"[\n  {\"name\": \"ann\", \"age\": 3}\n]", "JSON"},
             {"<HTML><table>", "HTML"}}) {
        write("in.dat", bytes);
        expect("in.dat", "in.dat is " + format);
        expect("people.csv --truth in.dat --encoding LATIN1", "in.dat is " + format);
    }
    write("in.csv", "ORCID,name\n0000-1,ann\n0000-2,bob\n");
    EXPECT_EQ(link("in.csv").out, "id,cluster\n1,1\n2,2\n");
}

TEST_F(link_refusals, state_their_limits) {
    const std::string top = "name,notes\nann,x\n", long_cell(70'000, 'x');
    expect_for(top + "bob," + std::string(5'000'000, 'x'), "",
               "3: a cell has more than 1,000,000 bytes");
    expect_for(top + "bob," + long_cell, "--field notes:text",
               "3: column \"notes\" has more than 65,535 characters");
    expect_for('a' + std::string(20'000, ',') + "b\n", "--delimiter ,",
               "1: the row has more than 16,384 columns");
    write("in.csv", top + "bob," + long_cell);
    EXPECT_EQ(link("in.csv").out, "id,cluster\n1,1\n2,2\n");
}

TEST_F(link_refusals, cover_damaged_models_and_truths) {
    link("people.csv --save-model model.json");
    const std::string model = read("model.json");
    write("cut.json", model.substr(0, model.size() / 2));
    expect("people.csv --model cut.json", "cannot load cut.json");
    expect("people.csv --model people.csv", "cannot load people.csv");
    expect("people.csv --model model.json --field town:name", "the model has no field town:name");
    write("few.csv", "given_name,surname\nann,lee\n");
    expect("few.csv --model model.json", "few.csv:1: there is no column \"date_of_birth\"");
    write("other.csv", "id,cluster\nx1,1\n");
    expect("people.csv --truth other.csv", "other.csv: none of its ids, such as \"x1\"");
    write("twice.csv", "id,cluster\n1,1\n2,1\n1,2\n");
    expect("people.csv --truth twice.csv",
           "twice.csv:4: the id \"1\" has another cluster on line 2");
    write("open.csv", "id,cluster\n1,1\n");
    expect("people.csv people.csv --truth open.csv", "name its file in a column \"source\"");
}

TEST_F(link_refusals, name_the_lines_of_decisions_that_cannot_hold) {
    const auto expect_of = [&](const std::string& rows, const std::string& cause,
                               const std::string& more = "") {
        write("d.csv", "left_id,right_id,decision\n" + rows);
        expect("people.csv --id id --decisions d.csv " + more, cause);
    };
    expect_of("1,2,match\n8,9,different\n\n3,1,different\n2,3,match\n",
              "d.csv:5: this calls \"3\" and \"1\" different, but they match by d.csv:6, d.csv:2");
    expect_of("1,2,match\n1,777,match\nx,3,different\n",
              "d.csv:3: no row has the id \"777\", nor \"x\" on line 4");
    expect_of("1,2,perhaps so\n", "d.csv:2: the decision \"perhaps so\" is neither");
    expect_of("4,4,different\n", "d.csv:2: a row cannot be different from itself");
    expect_of("1,5,match\n2,5,match\n", "d.csv:2, d.csv:3: these make", "people.csv --one-to-one");
    expect_of("1,2,match\n", "that would replace d.csv", "--review d.csv");
    expect("people.csv --review d.csv", "d.csv:2: --review would wipe out this decision");
    write("e.csv", "left_id,right_id,decision\n1,2,different\n");
    expect("people.csv --review d.csv --decisions e.csv", "d.csv:2: --review would wipe out");
    expect("people.csv --review w.csv", "w.csv may hold decisions",
           "iconv -t UTF-16 d.csv >w.csv; ");
    expect("people.csv --decisions truth.csv", "there is no column \"left_id\"");
    expect("people.csv --previous truth.csv", "--previous needs --id");
    write("d.csv", "left_id,right_id,decision,left_source\n1,2,match,b.csv\n");
    expect("people.csv --decisions d.csv", "d.csv:2: the source \"b.csv\" is none");
    write("d.csv", "left_id,right_id,decision,left_surname\n1,2,match,Nobody\n");
    expect("people.csv --decisions d.csv", "d.csv:2: the rows with these numbers now have other");
    link("people.csv --merged old.csv");
    expect("people.csv --id id --previous old.csv", "old.csv has one row for each cluster");
    write("old.csv", "id,cluster\n1,1\n1.23457E+15,2\n");
    expect("people.csv --id id --previous old.csv", "old.csv:3: a spreadsheet has rounded the id");
    write("old.csv", "id,cluster\n1,a7\n");
    expect("people.csv --id id --previous old.csv",
           "old.csv:2: the cluster \"a7\" is not a whole number");
}

TEST_F(link_refusals, cover_outputs_that_cannot_be_written) {
    expect("people.csv --backend cpu --report r.html", "cannot write r.html: File too large",
           "ulimit -f 20; ");
    EXPECT_FALSE(std::filesystem::exists(folder / "r.html"));
    for (const std::string flag : {"--pairs", "--merged", "--review", "--summary"})
        expect("people.csv " + flag + " /dev/full", "cannot write /dev/full: No space left");
    expect("people.csv --save-model nowhere/m.json", "cannot write nowhere/m.json");
    expect("people.csv --pairs ./people.csv", "that would replace people.csv");
    expect("people.csv --pairs out.csv", "that would replace out.csv");
    expect_refusal("weft-link people.csv >/dev/full", "cannot write to standard output");
}

TEST_F(link_refusals, cover_arguments_that_make_no_sense) {
    expect("", "give one CSV file");
    expect("people.csv --field surname", "must end in a colon and one of name, date");
    expect("people.csv --field town:name --field TOWN:text", "the name is repeated");
    expect("people.csv --threshold 90", "not a probability");
    expect("people.csv --one-to-one", "needs two files");
    expect("people.csv --block surname+shoe", "\"shoe\" is not among the fields");
    expect("people.csv --block town --all-pairs", "excludes");
    expect("people.csv --memory 3", "no room for one pair");
    expect("people.csv --backend abacus", "no system named \"abacus\"");
}

} // namespace

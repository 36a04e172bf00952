// A sample of people, and ways to save it differently.
#pragma once

#include "../sandbox.hpp"

#include <cstddef>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

using row = std::vector<std::string>;
using table = std::vector<row>;

/// For text with no quotes.
inline table parse_csv(const std::string& text) {
    table rows;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        rows.emplace_back();
        std::istringstream cells(line + ',');
        for (std::string cell; std::getline(cells, cell, ',');)
            rows.back().push_back(cell);
    }
    return rows;
}

inline std::string as_csv(const table& rows, const std::string& separator = ",",
                          const std::string& end = "\n") {
    std::string text;
    for (const row& cells : rows)
        for (const std::string& cell : cells)
            text.append(cell).append(&cell == &cells.back() ? end : separator);
    return text;
}

class link_tool : public sandbox {
protected:
    enum column : std::size_t { id, given_name, surname, born, address, town, postcode, email };

    table people; ///< With its header. It is also in people.csv, and its clusters in truth.csv.

    link_tool() { generate(300); }

    void generate(int rows, const std::string& flags = "") {
        EXPECT_EQ(run("weft-people people.csv --truth truth.csv --rows " + std::to_string(rows) +
                      ' ' + flags)
                      .status,
                  0);
        people = parse_csv(read("people.csv"));
    }

    /// The people, with each value of a column respelled.
    table with(column which, const std::function<std::string(const std::string&)>& spelling) const {
        table changed = people;
        for (std::size_t r = 1; r < changed.size(); ++r)
            if (!changed[r][which].empty()) changed[r][which] = spelling(changed[r][which]);
        return changed;
    }

    outcome link(const std::string& arguments) const {
        outcome result = run("weft-link " + arguments);
        EXPECT_EQ(result.status, 0) << arguments << '\n' << result.err;
        return result;
    }

    double f1_of(const std::string& arguments) const {
        const std::string out = link(arguments + " --truth truth.csv --output out.csv").out;
        return out.find("F1 ") == out.npos ? 0 : std::stod(out.substr(out.find("F1 ") + 3));
    }

    /// The clusters, and every weight of every link.
    std::string result_for(const std::string& bytes, const std::string& flags = "") const {
        write("in.csv", bytes);
        const std::string clusters = link("in.csv --id id --pairs pairs.csv " + flags).out,
                          pairs = read("pairs.csv");
        return clusters + pairs.substr(pairs.find('\n') + 1);
    }
};

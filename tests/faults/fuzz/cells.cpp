// Dates, numbers and all other cells, one to a line: as weft-link respells them, and as weft reads.
#include "../../../examples/link/input/dates.hpp"
#include "../../../examples/link/input/numbers.hpp"
#include "../../../examples/link/words.hpp"
#include "fuzz.hpp"

#include <weft/linkage/records/cells.hpp>

namespace linkage = weft::linkage;

void try_input(std::string_view bytes) {
    try {
        linkage::detail::decode(bytes);
    } catch (const weft::invalid_argument&) {
        return;
    }
    linker::cells column;
    for (const std::string_view cell : linker::split(bytes, "\n"))
        column.push_back(cell);
    const linker::date_style dates(column);
    const linker::number_style numbers(column, '.');

    for (std::size_t row = 0; row < column.size(); ++row) {
        const std::string_view cell = column[row];
        for (std::size_t kind = 0; kind < linkage::field_kind_names.size(); ++kind)
            linkage::detail::value_in(cell, {"x", static_cast<linkage::field_kind>(kind)});

        linker::has_time_of_day(cell);
        linker::without_zero_fraction(cell);
        linkage::detail::read_place(linker::standard_coordinate(cell));

        const std::string date = dates.standard(cell), number = numbers.standard(cell);
        linkage::detail::value_in(date, {"x", linkage::field_kind::timestamp});
        linkage::detail::value_in(number, {"x", linkage::field_kind::number});
        require(linker::is_written_number(cell) || number == cell, "what is no number stays");
    }
}

#include "formats.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace example {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view save_as_csv = "save the sheet as CSV (UTF-8), and give that file",
                           export_as_csv = "export the table as CSV, and give that file",
                           save_as_text = "save its text or table as plain text or CSV",
                           unpack = "unpack it, and give the file that it holds";

struct signature {
    std::string_view magic;
    binary_format format;
    std::string_view member{}; ///< What tells it from other zip archives.
    std::size_t offset = 0;
};

constexpr std::string_view zip = "PK\3\4";

constexpr auto signatures = std::to_array<signature>({
    {zip, {"an Excel workbook (.xlsb)", save_as_csv}, "xl/workbook.bin"},
    {zip, {"an Excel workbook (.xlsx)", save_as_csv}, "xl/work"},
    {zip, {"an OpenDocument spreadsheet (.ods)", save_as_csv}, "opendocument.spreadsheet"},
    {zip, {"an OpenDocument text (.odt)", save_as_text}, "opendocument.text"},
    {zip, {"a Word document (.docx)", save_as_text}, "word/document.xml"},
    {zip, {"a Numbers or Pages document", export_as_csv}, "Index/Document.iwa"},
    {zip, {"a zip archive", "unpack it; if it is an .xlsx workbook, save the sheet as CSV"}},
    {"\xd0\xcf\x11\xe0", {"an Excel workbook (.xls) or another Office file", save_as_csv}},
    {"PAR1", {"a Parquet file", export_as_csv}},
    {"ARROW1", {"an Arrow (Feather) file", export_as_csv}},
    {"FEA1", {"a Feather file", export_as_csv}},
    {"ORC", {"an ORC file", export_as_csv}},
    {"Obj\1", {"an Avro file", export_as_csv}},
    {"\x89HDF", {"an HDF5 file", export_as_csv}},
    {"SQLite format 3", {"an SQLite database", export_as_csv}},
    {"DUCK", {"a DuckDB database", export_as_csv}, {}, 8},
    {"\0\1\0\0Standard "sv, {"an Access database", export_as_csv}},
    {"$FL", {"an SPSS file (.sav)", export_as_csv}},
    {"<stata_dta>", {"a Stata file (.dta)", export_as_csv}},
    {"\xc2\xea\x81\x60", {"a SAS data set (.sas7bdat)", export_as_csv}, {}, 12},
    {"\x1f\x8b", {"compressed with gzip twice", "unpack it with gunzip"}},
    {"BZh", {"compressed with bzip2", "unpack it with bunzip2"}},
    {"\xfd\x37zXZ", {"compressed with xz", "unpack it with unxz"}},
    {"\x28\xb5\x2f\xfd", {"compressed with zstd", "unpack it with unzstd"}},
    {"\x04\x22\x4d\x18", {"compressed with lz4", "unpack it with unlz4"}},
    {"7z\xbc\xaf", {"a 7z archive", unpack}},
    {"Rar!", {"a RAR archive", unpack}},
    {"ustar", {"a tar archive", unpack}, {}, 257},
    {"%PDF-", {"a PDF document", save_as_text}},
    {"\x89PNG", {"a PNG picture", "give a file of text"}},
    {"\xff\xd8\xff", {"a JPEG picture", "give a file of text"}},
});

bool is_control(unsigned char byte) {
    constexpr unsigned char end_of_file = 0x1a; // old programs end a text with it
    return byte < '\t' || (byte > '\r' && byte < ' ' && byte != end_of_file);
}

} // namespace

std::optional<binary_format> binary_format_of(std::string_view bytes) {
    for (const auto& [magic, format, member, offset] : signatures) {
        if (!bytes.substr(std::min(offset, bytes.size())).starts_with(magic) ||
            bytes.find(member) == bytes.npos)
            continue;
        // Text may start with the same letters, as a column "ORCID" does.
        const bool could_be_text =
            std::ranges::all_of(magic, [](char c) { return c == '$' || (c >= '0' && c <= 'z'); });
        if (!could_be_text || bytes.ends_with(magic) || std::ranges::any_of(bytes, is_control))
            return format;
    }
    return {};
}

} // namespace example

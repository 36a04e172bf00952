// The manual's code on entity resolution and linear algebra, which must compile.
#include "../../examples/common/linkage_kernels.hpp"

#include <linalg.1.inc>
#include <weft/linkage.hpp>
#ifdef WEFT_DOCS_WITH_MPI
#include <weft/distributed.hpp>
#endif

#include <cstddef>
#include <string>
#include <vector>

using System = weft::cpu;
using doubles = weft::allocation<System, double>;
using indices = weft::allocation<System, int>;
using column = std::vector<std::string>;

template std::vector<double> least_squares(const doubles&, const doubles&, std::size_t);

void sparse(std::size_t n, const indices& row_of, const indices& column_of, const doubles& values,
            doubles& x, doubles& y) {
#include <linalg.2.inc>
}

void measure() {
#include <strings.1.inc>
}

void deduplicate(const column& given, const column& family, const column& born) {
#include <linkage.1.inc>
}

namespace linkage = weft::linkage;

void infer(const weft::backend& backend, const linkage::table& existing,
           const linkage::table& added) {
#include <linkage.2.inc>
}

void add_fields(linkage::schema_builder& builder) {
    using linkage::field_kind;
    using linkage::level;
    const auto f = weft::lanewise([](const auto& a, const auto& b) { return a.size() < b.size(); });
#include <linkage.3.inc>
}

void step_by_step(const linkage::records& records) {
#include <linkage.4.inc>
}

void score_with_a_model(const weft::backend& backend, const linkage::table& existing,
                        const linkage::table& added) {
#include <linkage.6.inc>
}

void choose(linkage::resolve_options& options, unsigned rank, unsigned ranks,
            const decltype(linkage::team::all_gather)& gather) {
#include <linkage.5.inc>
#include <linkage.8.inc>
}

void review(const weft::backend& backend, const linkage::records& records,
            const linkage::resolution& found, linkage::resolve_options& options,
            bool (*ask)(linkage::record_pair),
            const std::vector<linkage::earlier_row>& last_month) {
#include <linkage.7.inc>
}

#ifdef WEFT_DOCS_WITH_MPI
void on_ranks(const std::vector<std::uint64_t>& own_keys,
              std::vector<std::uint64_t> (*read_own_keys)(), const linkage::table& own_rows) {
#include <distributed.1.inc>
#include <distributed.2.inc>
#include <distributed.3.inc>
}
#endif

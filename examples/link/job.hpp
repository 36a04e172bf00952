// All that is known before any pair is compared.
#pragma once

#include "field_flags.hpp"
#include "input/cluster_files.hpp"
#include "input/decision_files.hpp"
#include "input/row_ids.hpp"
#include "input/sheet.hpp"
#include "options.hpp"

#include <weft/linkage/model.hpp>
#include <weft/linkage/records.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace linker {

namespace linkage = weft::linkage;

/// It has this rank's rows. All calls but `value` are collective.
struct job {
    std::optional<linkage::model> model;
    std::vector<sheet> files;
    row_ids ids;
    std::optional<known_clusters> truth;
    std::optional<std::vector<linkage::earlier_row>> previous;
    decision_files decided{files, ids};
    field_selection chosen; ///< Its fields are in the order of the schema.
    bool is_inferred = false;
    std::vector<std::string> warnings;

    job(const options& given, const communicator& ranks);
    job(const job&) = delete;
    job& operator=(const job&) = delete;

    void choose_fields(const options& given);
    linkage::schema schema() const;

    /// Afterwards it keeps the cells only if an output shows them.
    linkage::records encode(const options& given);

    /// The value of a field for this rank's `k`-th record, as it stands in its file.
    std::string value(std::size_t k, std::size_t field) const;
};

} // namespace linker

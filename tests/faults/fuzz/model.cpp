// Model files.
#include "fuzz.hpp"

#include <weft/linkage/model_file.hpp>

#include <optional>

namespace linkage = weft::linkage;

void try_input(std::string_view bytes) {
    std::optional<linkage::model> loaded;
    try {
        loaded = linkage::from_json(bytes);
    } catch (const weft::invalid_argument&) {
        return;
    }
    require(linkage::from_json(linkage::to_json(*loaded)) == *loaded,
            "a model loads as it was saved");
}

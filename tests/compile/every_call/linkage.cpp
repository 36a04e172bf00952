#include "check.hpp"
#include "support/constants.hpp"

#include <weft/linkage.hpp>
#include <weft/linkage/strings.hpp>

namespace test {

struct differs_by_shift {
    template <class Text>
    WEFT_HD auto operator()(const Text& a, const Text& b) const {
        return a.size() + shift == b.size() || b.size() + shift == a.size();
    }
};

template <class System>
void entity_resolution() {
    namespace linkage = weft::linkage;
    const linkage::strings<System> names({"ann lee", "ann lea"});
    weft::allocation<System, float> found(1);
    const auto measure = [&](auto f) {
        names.measure(weft::constant_iterator(0), weft::constant_iterator(1), 1, found.begin(), f);
        return weft::to_vector(found)[0];
    };
    expect(measure(linkage::levenshtein{}) == 1 && measure(linkage::sounds_alike{}) == 1);
    expect(measure(linkage::token_overlap{}) < 0.5F);
    expect(measure(linkage::jaro{}) < measure(linkage::jaro_winkler{}));

    const auto schema =
        linkage::schema_builder()
            .field("name", linkage::field_kind::name,
                   {linkage::level::equal(), linkage::custom_level("longer", differs_by_shift{})})
            .build();
    const linkage::records all(schema, linkage::table{{"name", {"al", "alexa", "al"}}});
    expect(linkage::comparator<System>(all).compare({0, 1})[0] == 1);
    expect(linkage::resolve<System>(all).clusters.size() == 3);
}

} // namespace test

int main() {
    return test::check_each_system([]<class System>(System) { test::entity_resolution<System>(); });
}

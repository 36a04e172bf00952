// Entity resolution on a host whose memory runs out.
#include "people.hpp"
#include "support/heap_watch.hpp"

namespace test {
namespace {

WEFT_SUITE(resolving);

TYPED_TEST(resolving, can_fail_at_any_allocation) {
    const twins data(12, {1000, 200, 50}, {0.9, 0.9, 0.9});
    expect_to_survive_shortages<weft::context<TypeParam>>([&] {
        return linkage::resolve<TypeParam>(linkage::records(data.fields, data.rows),
                                           {.blocking = {.max_pairs = 100},
                                            .training = {.random_pairs = 100, .max_iterations = 2}})
            .links;
    });
}

} // namespace
} // namespace test

#include "ranks.hpp"

#include <new>
#include <stdexcept>

namespace test {
namespace {

class failures : public on_ranks {
protected:
    const bool is_last = ranks.rank() + 1 == ranks.size();

    /// The even ranks, or the odd ones.
    distributed::communicator own_half() const {
        MPI_Comm half{};
        MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(ranks.rank() % 2), 0, &half);
        distributed::communicator own(half);
        MPI_Comm_free(&half);
        return own;
    }

    /// The ranks must be in step again.
    void TearDown() override {
        const u32 one = 1;
        EXPECT_EQ(distributed::sum<weft::cpu>(ranks, &one, 1), ranks.size());
    }
};

TEST_F(failures, of_one_rank_s_arguments_are_thrown_by_all) {
    on_own_system([this]<class System>(System) {
        weft::allocation<System, u32> keys(10, 1), values(is_last ? 9 : 10, 1);
        EXPECT_TRUE(throws<weft::invalid_argument>("keys has 10 elements but values has 9", [&] {
            distributed::sort_by_key<System>(ranks, keys, values);
        }));

        weft::allocation<System, u32> labels(2, 77);
        keys.set(3, is_last ? 1000 : 1);
        EXPECT_TRUE(throws<weft::invalid_argument>(
            "edge " + std::to_string(10 * ranks.size() - 7) + " names a node", [&] {
                distributed::connected_components<System>(ranks, keys.begin(), keys.begin(), 10,
                                                          labels);
            }));
        EXPECT_EQ(labels.get(0), 77u);
    });
}

TEST_F(failures, of_memory_on_one_rank_are_thrown_by_all) {
    on_own_system([this]<class System>(System) {
        const weft::allocation<System, u32> keys(1 << 18, 1);
        // One rank would get 2^36 pairs.
        EXPECT_TRUE(throws<weft::out_of_memory>("pairs", [&] {
            distributed::inner_join<System, u32>(ranks, keys.begin(), is_last ? keys.size() : 0,
                                                 keys.begin(), ranks.rank() == 0 ? keys.size() : 0);
        }));
    });
}

TEST_F(failures, in_your_own_code_reach_ranks_that_wait_in_a_call) {
    if (ranks.is_alone()) GTEST_SKIP() << "a process alone keeps its own exceptions";
    const auto fail_with = [this](const auto& cause) {
        ranks.together([&, this] {
            std::vector<u32> keys(100);
            distributed::sort<weft::cpu>(ranks, keys);
            if (is_last) throw cause;
            distributed::sort<weft::cpu>(MPI_COMM_WORLD, keys);
            ADD_FAILURE() << "the sort went on without a rank";
        });
    };
    const std::string last = "rank " + std::to_string(ranks.size() - 1);
    EXPECT_TRUE(throws<weft::out_of_memory>(last + ": out of memory",
                                            [&] { fail_with(std::bad_alloc()); }));
    EXPECT_TRUE(throws<weft::device_error>(last + ": lost",
                                           [&] { fail_with(weft::device_error("lost")); }));
    EXPECT_TRUE(throws<weft::error>("mine", [&] { fail_with(std::logic_error("mine")); }));
    EXPECT_TRUE(throws<weft::error>("of rank 0", [&] {
        ranks.together(
            [this] { throw std::runtime_error("of rank " + std::to_string(ranks.rank())); });
    }));
}

TEST_F(failures, stay_within_a_communicator_of_your_own) {
    const distributed::communicator own = own_half();
    const auto work = [this] {
        if (ranks.rank() == 0) throw weft::error("even");
    };
    EXPECT_EQ(static_cast<bool>(throws<weft::error>("even", [&] { own.together(work); })),
              ranks.rank() % 2 == 0);
}

TEST_F(failures, cross_from_one_communicator_to_another) {
    const distributed::communicator own = own_half();
    const auto work = [this] {
        if (ranks.rank() == 0) throw weft::error("even");
    };
    EXPECT_TRUE(throws<weft::error>("even", [&] { ranks.together([&] { own.together(work); }); }));
    EXPECT_TRUE(throws<weft::error>("even", [&, this] {
        ranks.together([&, this] { own.together([&, this] { ranks.together(work); }); });
    }));
}

TEST_F(failures, name_a_communicator_that_is_none) {
    EXPECT_TRUE(throws<weft::invalid_argument>(
        "MPI_COMM_NULL", [] { return distributed::communicator(MPI_COMM_NULL); }));
}

} // namespace
} // namespace test

// Makes a `communicator` of an `MPI_Comm`.
#pragma once

#include <weft/core/error.hpp>
#include <weft/core/systems.hpp>
#include <weft/distributed/communicator.hpp>
#include <weft/distributed/detail/channel.hpp>

#include <mpi.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace weft::detail::distribution {

/// Whether MPI takes the addresses of cuda's memory in this run.
inline bool is_cuda_aware() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT && OMPI_MAJOR_VERSION < 5
    // Its query says only how it was built, and conda-forge's build turns the support off.
    static const bool is_on = [] {
        int threading = 0, index = 0, count = 0, value = 0;
        MPI_T_cvar_handle setting{};
        MPI_Query_thread(&threading);
        if (MPI_T_init_thread(threading, &threading) != MPI_SUCCESS) return false;
        if (MPI_T_cvar_get_index("opal_cuda_support", &index) == MPI_SUCCESS &&
            MPI_T_cvar_handle_alloc(index, nullptr, &setting, &count) == MPI_SUCCESS) {
            MPI_T_cvar_read(setting, &value);
            MPI_T_cvar_handle_free(&setting);
        }
        MPI_T_finalize();
        return value != 0;
    }();
    return is_on;
#elif (defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT) ||                             \
    defined(MPIX_GPU_SUPPORT_CUDA)
    return MPIX_Query_cuda_support() != 0;
#else
    return false;
#endif
}

class mpi_channel final : public channel {
public:
    explicit mpi_channel(MPI_Comm given) {
        int joins_two_groups = 0;
        MPI_Comm_test_inter(given, &joins_two_groups);
        if (joins_two_groups != 0)
            throw invalid_argument("weft takes no intercommunicator: merge its groups first");

        // After an error of MPI's own no message is sure to arrive, so the ranks could not agree.
        MPI_Comm_dup(given, &ranks_);
        MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_ARE_FATAL);
        rank = ask(MPI_Comm_rank, ranks_);
        size = ask(MPI_Comm_size, ranks_);
        MPI_Comm machine{};
        MPI_Comm_split_type(ranks_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
        rank_on_machine = ask(MPI_Comm_rank, machine);
        MPI_Comm_free(&machine);
    }

    ~mpi_channel() override {
        int has_ended = 0;
        MPI_Finalized(&has_ended);
        if (has_ended == 0) MPI_Comm_free(&ranks_);
    }

    bool reaches(std::string_view system) const override {
        return system == cuda::name && is_cuda_aware();
    }

    std::uint64_t least(std::uint64_t number) override {
        MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_UINT64_T, MPI_MIN, ranks_);
        return number;
    }

    void add_up(std::span<std::uint64_t> numbers) override {
        in_pieces(numbers.data(), numbers.size(), [this](std::uint64_t* first, int count) {
            MPI_Allreduce(MPI_IN_PLACE, first, count, MPI_UINT64_T, MPI_SUM, ranks_);
        });
        bytes_sent += numbers.size_bytes();
    }

    void broadcast(std::size_t from, std::span<std::byte> bytes) override {
        in_pieces(bytes.data(), bytes.size(), [&, this](std::byte* first, int count) {
            MPI_Bcast(first, count, MPI_BYTE, static_cast<int>(from), ranks_);
        });
        if (from == rank) bytes_sent += bytes.size() * (size - 1);
    }

    void all_gather(std::span<const std::byte> own, std::byte* all) override {
        const auto count = static_cast<int>(own.size());
        MPI_Allgather(own.data(), count, MPI_BYTE, all, count, MPI_BYTE, ranks_);
        bytes_sent += own.size() * (size - 1);
    }

    void all_to_all(const std::uint64_t* sent, std::uint64_t* received) override {
        MPI_Alltoall(sent, 1, MPI_UINT64_T, received, 1, MPI_UINT64_T, ranks_);
    }

    void prepare(std::size_t parcels, std::size_t bytes) override {
        requests_.reserve(parcels + bytes / piece_bytes);
    }

    void exchange(std::span<const parcel<const std::byte>> sent,
                  std::span<const parcel<std::byte>> received) override {
        for (const parcel<std::byte>& room : received)
            in_pieces(room.data, room.size, [&, this](void* first, int count) {
                MPI_Irecv(first, count, MPI_BYTE, static_cast<int>(room.rank), 0, ranks_,
                          &requests_.emplace_back());
            });
        for (const parcel<const std::byte>& bytes : sent) {
            in_pieces(bytes.data, bytes.size, [&, this](const void* first, int count) {
                MPI_Isend(first, count, MPI_BYTE, static_cast<int>(bytes.rank), 0, ranks_,
                          &requests_.emplace_back());
            });
            bytes_sent += bytes.size;
        }
        MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
        requests_.clear();
    }

private:
    /// Before version 4, MPI counts in an `int`.
    static constexpr std::size_t piece_bytes = std::size_t{1} << 30;

    template <class T, class Move>
    static void in_pieces(T* first, std::size_t n, const Move& move) {
        constexpr std::size_t most = piece_bytes / sizeof(T);
        for (std::size_t done = 0; done < n; done += most)
            move(first + done, static_cast<int>(std::min(most, n - done)));
    }

    static std::size_t ask(int (*question)(MPI_Comm, int*), MPI_Comm of) {
        int answer = 0;
        question(of, &answer);
        return static_cast<std::size_t>(answer);
    }

    MPI_Comm ranks_ = MPI_COMM_NULL;
    std::vector<MPI_Request> requests_;
};

/// An `MPI_Comm` keeps its channel as an attribute. If each use made a new one, a rank that had
/// failed would wait on another channel than the rest.
template <>
struct binding<MPI_Comm> {
    static std::shared_ptr<channel> open(MPI_Comm given) {
        int has_started = 0, has_ended = 0, is_kept = 0;
        MPI_Initialized(&has_started);
        MPI_Finalized(&has_ended);
        if (has_started == 0 || has_ended != 0)
            throw invalid_argument("make a communicator between MPI_Init and MPI_Finalize");
        if (given == MPI_COMM_NULL) throw invalid_argument("the communicator is MPI_COMM_NULL");

        static const int key = make_key();
        kept* found = nullptr;
        MPI_Comm_get_attr(given, key, static_cast<void*>(&found), &is_kept);
        if (is_kept == 0)
            MPI_Comm_set_attr(given, key, found = new kept(std::make_shared<mpi_channel>(given)));
        return *found;
    }

private:
    using kept = std::shared_ptr<channel>;

    static int make_key() {
        const auto forget = [](MPI_Comm, int, void* value, void*) {
            delete static_cast<kept*>(value);
            return MPI_SUCCESS;
        };
        int key = 0;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, nullptr);
        return key;
    }
};

} // namespace weft::detail::distribution

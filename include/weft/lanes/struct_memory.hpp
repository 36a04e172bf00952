// Loads and stores of structs, and of their members. Each comes down to those of numbers.
#pragma once

#include <weft/core/config.hpp>
#include <weft/core/iterators.hpp>
#include <weft/core/pointer.hpp>
#include <weft/lanes/bounds.hpp>
#include <weft/lanes/memory.hpp>
#include <weft/lanes/operators.hpp>
#include <weft/lanes/structs.hpp>
#include <weft/lanes/varying.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace weft {
namespace detail {

/// A struct that was loaded at a plain index on vulkan. Like a number loaded so, it serves as the
/// functor's lanes, and as a plain value where only a result type is asked for.
template <class T, class Engine>
struct loaded_struct : lane_on<T, Engine> {
    template <class To>
        requires std::same_as<plain_t<To>, T>
    WEFT_HD operator To() const {
        return convert_numbers<To>(*this);
    }
};

template <class T, class Engine>
struct plain<loaded_struct<T, Engine>> {
    using type = T;
};

template <class T, class Engine>
struct engine<loaded_struct<T, Engine>> {
    using type = Engine;
};

template <class Engine>
concept serves_as_scalar = Engine::traits.may_be_scalar;

/// Whether an access on these operands cannot simply copy the element.
template <class System, class... Operands>
concept accesses_lanes = traces_functors<System> || !std::is_void_v<engine_of<Operands...>>;

/// An engine may have a quicker way to `gather` some structs than number by number.
template <class Engine>
struct row_access {};

template <class Engine, class T>
concept gathers_whole = row_access<Engine>::template suits<T>;

WEFT_HOST_CALLS_ALLOWED
template <class Engine, class T, class Index>
WEFT_HD lane_on<T, Engine> gather_whole(const T* base, const Index& index) {
    return row_access<Engine>::gather(base, index);
}

/// The `Part` that lies `offset` bytes into each of the `elements`.
template <class Part, class System, class T>
struct part_of_elements {
    static constexpr bool is_whole = std::same_as<Part, std::remove_const_t<T>>;
    static_assert(
        is_whole || lane_value<Part>,
        "this member cannot be lanes, which hold numbers and aggregate templates of them. "
        "Use a std::array for an array, an integer for an enum, and a template for a struct");
    static_assert(!is_whole || lane_value<Part>,
                  "lanes hold numbers, and aggregate templates whose members are all lane values. "
                  "Of any other struct, name a member: weft::load(particles, i, &particle::x)");
    static_assert(alignof(Part) <= alignof(T), "the members of a packed struct are misaligned");

    pointer<System, T> elements;
    std::size_t offset;

    template <class Index>
    WEFT_HD auto load(const Index& index) const {
        using engine = engine_for<System, Index>;
        const auto read = [&, this](const auto& i) {
            if constexpr (is_whole && gathers_whole<engine, Part>)
                return gather_whole<engine>(elements.data(), i);
            else
                return from_numbers<lane_on<Part, engine>>(
                    [&, this](auto k) { return weft::load(this->numbers(k), position(k, i)); });
        };
        auto lanes = WEFT_IN_BOUNDS(index, elements.size(), with_wide_enough(index, read));
        if constexpr (lane_struct<Part> && serves_as_scalar<engine>)
            return loaded_struct<Part, engine>{lanes};
        else
            return lanes;
    }

    template <class Index, class Value>
    WEFT_HD void store(const Index& index, const Value& value) const {
        static_assert(lane_scalar<Part> || std::same_as<plain_t<Value>, Part>,
                      "weft::store converts numbers, but a struct must have the type in memory");
        const auto write = [&, this](const auto& i) {
            if constexpr (lane_scalar<Part>)
                weft::store(numbers(place<0>{}), position(place<0>{}, i), value);
            else
                for_each_place<Part>([&, this](auto k) {
                    weft::store(this->numbers(k), position(k, i), number_at(k, value));
                });
        };
        WEFT_IN_BOUNDS(index, elements.size(), with_wide_enough(index, write));
    }

private:
    template <std::size_t k>
    using number =
        std::conditional_t<std::is_const_v<T>, const number_type<k, Part>, number_type<k, Part>>;

    /// All of the elements' memory, as an array of the type of number `k`.
    template <std::size_t k>
    WEFT_HD auto numbers(place<k>) const {
        return pointer<System, number<k>>(reinterpret_cast<number<k>*>(elements.data()),
                                          elements.size() * (sizeof(T) / sizeof(number<k>)));
    }

    /// Where number `k` of element `i` lies in that array.
    template <std::size_t k, class Index>
    WEFT_HD auto position(place<k> at, const Index& i) const {
        constexpr std::size_t size = sizeof(number<k>);
        return i * static_cast<plain_t<Index>>(sizeof(T) / size) +
               static_cast<plain_t<Index>>((offset + offset_of_number<Part>(at)) / size);
    }

    /// `access(index)`, in a type that holds any position. Lanes of 64 bits are slower, and a
    /// Vulkan device may lack them, so they serve only where the memory exceeds 4 GB.
    template <class Index, class Access>
    WEFT_HD auto with_wide_enough(const Index& index, const Access& access) const {
        if constexpr (accesses_lanes<System, Index> && sizeof(plain_t<Index>) < 8) {
            if (elements.size() <= UINT32_MAX / sizeof(T))
                return access(cast<std::uint32_t>(index));
        }
        return access(cast<std::uint64_t>(index));
    }
};

} // namespace detail

/// `from[index]`, for an aggregate template.
template <class System, class T, detail::index_operand Index>
    requires std::is_class_v<T> && detail::accesses_lanes<System, Index>
WEFT_HD inline auto load(pointer<System, T> from, Index index) {
    return detail::part_of_elements<std::remove_const_t<T>, System, T>{from, 0}.load(index);
}

/// `to[index] = value`, for an aggregate template. If several lanes store to one place, each member
/// may come from another of them.
template <class System, class T, detail::index_operand Index, class Value>
    requires std::is_class_v<T> && detail::accesses_lanes<System, Index, Value>
WEFT_HD inline void store(pointer<System, T> to, Index index, Value value) {
    detail::part_of_elements<std::remove_const_t<T>, System, T>{to, 0}.store(index, value);
}

/// `from[index].*member`, for a member of any struct that is a number or an aggregate template.
template <class System, class T, detail::index_operand Index, class Member, class Owner>
    requires std::derived_from<T, Owner> || std::same_as<std::remove_const_t<T>, Owner>
WEFT_HD inline auto load(pointer<System, T> from, Index index, Member Owner::* member) {
    using part = detail::part_of_elements<std::remove_const_t<Member>, System, T>;
    return part{from, detail::offset_of<T>(member)}.load(index);
}

/// `to[index].*member = value`, which touches no other member.
template <class System, class T, detail::index_operand Index, class Member, class Owner,
          class Value>
    requires std::derived_from<T, Owner> || std::same_as<std::remove_const_t<T>, Owner>
WEFT_HD inline void store(pointer<System, T> to, Index index, Member Owner::* member, Value value) {
    static_assert(!std::is_const_v<Member>, "weft::store needs a member that is not const");
    using part = detail::part_of_elements<Member, System, T>;
    part{to, detail::offset_of<T>(member)}.store(index, value);
}

} // namespace weft

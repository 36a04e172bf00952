// Made-up people, and the mistakes that their records pick up.
#pragma once

#include <cstdint>
#include <string>

namespace people {

/// SplitMix64. Unlike the standard distributions, it gives the same on every machine.
class dice {
public:
    dice(std::uint64_t seed, std::uint64_t stream) : state_(seed) {
        state_ = next() ^ stream;
        state_ = next();
    }

    std::uint64_t below(std::uint64_t count) { return next() % count; }
    bool chance(unsigned percent) { return below(100) < percent; }

    /// A rank below 2^bits, by Zipf's law: each doubling of the range is as likely as the last,
    /// after a head of 2^head_bits that are equally common.
    std::uint64_t skewed(unsigned head_bits, unsigned bits) {
        return below(std::uint64_t{1} << (head_bits + below(bits - head_bits + 1)));
    }

private:
    std::uint64_t next() {
        std::uint64_t x = state_ += 0x9e3779b97f4a7c15u;
        x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
        x = (x ^ x >> 27) * 0x94d049bb133111ebu;
        return x ^ x >> 31;
    }

    std::uint64_t state_;
};

struct person {
    std::string given_name, surname, born, address, town, postcode, email;

    /// The same each time. Some neighbouring numbers are a family, with one surname and one home.
    person(std::uint64_t seed, std::uint64_t number);

    /// Gives it the typing errors, gaps and changes of one record.
    void wear(dice& random);

private:
    void move_house(dice& random);
};

} // namespace people

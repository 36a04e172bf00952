// Labels an image of random 4 x 4 blocks, half of them set. labelling_peers.py makes the same one.
#pragma once

#include "contest.hpp"
#include "inputs.hpp"

#include <weft/algorithms/label_image.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace bench {

struct block_pixel {
    using is_lanewise = void;
    static constexpr u32 side = 8192;

    template <class U>
    WEFT_HD auto operator()(const U& index) const {
        return scrambled(U(index / (4u * side) * (side / 4u) + index % u32{side} / 4u)) & 1u;
    }
};

template <class System>
void enter_labelling() {
    constexpr std::size_t side = block_pixel::side, n = side * side;
    auto& pixels = make_owned<weft::allocation<System, std::uint8_t>>(n);
    auto& labels = make_owned<weft::allocation<System, std::int32_t>>(n);
    auto& components = make_owned<std::size_t>();
    weft::parallel<System>::transform(weft::counting_iterator(0u), n, pixels.begin(),
                                      block_pixel{});
    for (const weft::connectivity touching : {weft::connectivity::four, weft::connectivity::eight})
        enter({"label " + std::to_string(static_cast<int>(touching)) + "-connected", "u8", n,
               std::string(System::name), [] {},
               [&, touching] {
                   components = weft::label_image<System>(pixels, side, side, labels, touching);
               },
               [&] {
                   const u64 digest = components + digest_of(labels, n);
                   weft::parallel<System>::fill(labels.begin(), n, 0);
                   return digest;
               }});
}

} // namespace bench

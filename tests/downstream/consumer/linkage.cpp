#include <weft/linkage.hpp>

#include <exception>
#include <iostream>

int main() try {
    const weft::linkage::strings<weft::cpu> words({weft::linkage::normalise("Né"), "ne"});
    unsigned edits = 0;
    words.measure(weft::constant_iterator(0), weft::constant_iterator(1), 1, &edits,
                  weft::linkage::levenshtein{});
    return edits == 1 ? 0 : 1;
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}

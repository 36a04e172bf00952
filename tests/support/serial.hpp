// The textbook versions of the primitives.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

namespace test::serial {

template <class Acc, class T, class Op>
std::vector<Acc> inclusive_scan(const std::vector<T>& in, Op op) {
    std::vector<Acc> out(in.begin(), in.end());
    for (std::size_t i = 1; i < out.size(); ++i)
        out[i] = static_cast<Acc>(op(out[i - 1], out[i]));
    return out;
}

template <class T, class Op>
std::vector<T> exclusive_scan(std::vector<T> values, T total, Op op) {
    for (T& value : values)
        value = std::exchange(total, static_cast<T>(op(total, value)));
    return values;
}

template <class Key, class T, class Op>
std::vector<T> inclusive_scan_by_key(const std::vector<Key>& keys, std::vector<T> values, Op op) {
    for (std::size_t i = 1; i < values.size(); ++i)
        if (keys[i] == keys[i - 1]) values[i] = op(values[i - 1], values[i]);
    return values;
}

template <class Key, class T, class Op>
std::vector<T> exclusive_scan_by_key(const std::vector<Key>& keys, const std::vector<T>& values,
                                     T init, Op op) {
    std::vector<T> out(values.size(), init);
    for (std::size_t i = 1; i < values.size(); ++i)
        if (keys[i] == keys[i - 1]) out[i] = op(out[i - 1], values[i - 1]);
    return out;
}

template <class T, class Pred>
std::vector<T> copy_if(const std::vector<T>& in, Pred pred) {
    std::vector<T> out;
    std::copy_if(in.begin(), in.end(), std::back_inserter(out), pred);
    return out;
}

template <class Key, class Value, class Op>
std::pair<std::vector<Key>, std::vector<Value>>
reduce_by_key(const std::vector<Key>& keys, const std::vector<Value>& values, Op op) {
    std::vector<Key> out_keys;
    std::vector<Value> out_values;
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (i > 0 && keys[i] == keys[i - 1]) {
            out_values.back() = static_cast<Value>(op(out_values.back(), values[i]));
        } else {
            out_keys.push_back(keys[i]);
            out_values.push_back(values[i]);
        }
    }
    return {out_keys, out_values};
}

} // namespace test::serial

#pragma once

#include "core/device/tensor_map.h"
#include "core/program/runtime_calls.h"

#include <map>

namespace kp {

/// Throws Error, naming the rule, for one that the driver would refuse.
TensorMap checkedTensorMap(const runtime::EncodeTensorMap& request);

/// The tensor maps that a program has made, by their bytes, which say nothing by themselves.
class KnownTensorMaps {
public:
    void add(ByteView encoded, const TensorMap& map);
    /// Of the 128 bytes at the start; null where those are no known map.
    const TensorMap* find(ByteView encoded) const;
    bool isEmpty() const { return m_maps.empty(); }

private:
    std::map<Bytes, TensorMap> m_maps;
};

} // namespace kp

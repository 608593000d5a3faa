#pragma once

#include "core/base/codec.h"
#include "core/types/kernel.h"
#include "core/types/target.h"

namespace kp {

inline void to_json(nlohmann::json& node, const Number& value) {
    if (value.isInteger()) {
        Bytes raw;
        appendRaw(raw, value.toWhole().value_or(0));
        node = raw;
    } else {
        node = value.toDouble();
    }
}

inline void from_json(const nlohmann::json& node, Number& value) {
    if (node.is_binary() && node.get_binary().size() == sizeof(Int128))
        value = Number::integer(loadRaw<Int128>(node.get_binary().data()));
    else
        value = Number::real(node.get<double>());
}

inline void to_json(nlohmann::json& node, const Target& value) {
    node = value.name();
}

inline void from_json(const nlohmann::json& node, Target& value) {
    value = Target::parse(node.get<std::string>());
}

// Type and Member contain each other.
inline void to_json(nlohmann::json& node, const Member& value);
inline void from_json(const nlohmann::json& node, Member& value);

KP_CODEC(Enumerator, name, value)
KP_CODEC(Type, kind, name, size, isConst, scalar, enumerators, members, count)
KP_CODEC(Member, name, type, offset, bitOffset, bitWidth)
KP_CODEC(Dim3, x, y, z)
KP_CODEC(Parameter, name, type)
KP_CODEC(KernelResources, registers, sharedBytes, localBytes, spillStoreBytes, spillLoadBytes, barriers)
KP_CODEC(BlockSpan, count, isTimesBlockSize)
KP_CODEC(IndexPattern, blockSpans, rows, boundStep, bytesPerIndex)
KP_CODEC(TexelUse, dimensions, type, isByIndex, gathers)
KP_CODEC(KernelTraits, dimensions, usesDynamicShared, prints, syncsGrid, maxBlock, requiredBlock, requiredCluster,
         smallestSharedArray, indexing, textures, surfaces)
KP_CODEC(SiteArgument, value, bufferBytes)
KP_CODEC(LaunchSite, file, line, grid, block, sharedBytes, arguments)
KP_CODEC(DeviceVariable, name, symbol, type)
KP_CODEC(Kernel, name, symbol, instanceNames, parameters, resources, traits, site, variables)

} // namespace kp

#include "core/sim/exec/placement.h"
#include "core/sim/exec/tensor_box.h"
#include "core/sim/instructions/fragment.h"
#include "core/sim/instructions/qualifiers.h"

namespace kp::sim {
namespace {

enum class MapField : std::uint32_t { Address, Rank, Element, Interleave, Swizzle, Fill, Box, Size, Stride, Step };

void setField(StoredTensorMap& map, MapField field, std::uint32_t axis, std::uint64_t value) {
    using enum TensorElement;
    // PTX numbers the types otherwise than the driver.
    constexpr std::array elements{U8, U16, U32, I32, U64, I64, F16, F32, F32Ftz, F64, BF16, TF32, TF32Ftz};
    const auto word = static_cast<std::uint32_t>(value);
    const auto byte = static_cast<std::uint8_t>(value);
    // clang-format off
    switch (field) {
    case MapField::Address: map.address = value; break;
    case MapField::Rank: map.lastAxis = word; break;
    case MapField::Element: map.element = byte < elements.size() ? elements.at(byte) : static_cast<TensorElement>(byte); break;
    case MapField::Interleave: map.interleave = byte; break;
    case MapField::Swizzle: map.swizzle = byte; break;
    case MapField::Fill: map.fill = byte; break;
    case MapField::Box: map.box.at(axis) = word; break;
    case MapField::Size: map.lastIndices.at(axis) = word - 1; break;
    case MapField::Stride: map.strides.at(axis) = value; break;
    case MapField::Step: map.steps.at(axis) = word; break;
    }
    // clang-format on
}

/// The step's `mode` is the field, its `target` the axis, and its operand the value.
void replaceField(Warp& warp, const Instruction& step) {
    forEachLane(warp.active, [&](unsigned lane) {
        const Transfer part{step.address.space, laneBit(lane), widestAccess};
        std::array<std::uint8_t, TensorMap::encodedBytes> bytes{};
        LaneData data;
        std::uint8_t* const own = &data[std::size_t{lane} * widestAccess];
        Lanes<std::uint64_t> places = addressesOf(warp, step);
        for (std::size_t at = 0; at < bytes.size(); at += widestAccess, places[lane] += widestAccess) {
            loadLanes(warp, step, part, places, data);
            std::copy_n(own, widestAccess, &bytes.at(at));
        }
        auto map = std::bit_cast<StoredTensorMap>(bytes);
        setField(map, static_cast<MapField>(step.mode), step.target,
                 warp.registers.read<std::uint64_t>(step.operands[0])[lane]);
        bytes = std::bit_cast<decltype(bytes)>(map);
        places = addressesOf(warp, step);
        for (std::size_t at = 0; at < bytes.size(); at += widestAccess, places[lane] += widestAccess) {
            std::copy_n(&bytes.at(at), widestAccess, own);
            storeLanes(warp, step, part, places, data);
        }
    });
}

/// Each lane takes a word. The step's `address` is the target, and its operands are the base, the displacement and the
/// tag of the source.
void copyMap(Warp& warp, const Instruction& step) {
    const std::int64_t displacement = warp.registers.read<std::int64_t>(step.operands[1])[0];
    Lanes<std::uint64_t> sources =
        computeAddresses(warp, {ptx::Space::Shared, step.operands[0], displacement, step.operands[2]});
    Lanes<std::uint64_t> targets = addressesOf(warp, step);
    for (unsigned lane = 0; lane < warpLanes; ++lane) {
        sources[lane] += lane * sizeof(std::uint32_t);
        targets[lane] += lane * sizeof(std::uint32_t);
    }
    LaneData data;
    loadLanes(warp, step, {ptx::Space::Shared, warp.active}, sources, data);
    storeLanes(warp, step, {ptx::Space::Global, warp.active}, targets, data);
}

void decodeReplacement(Decoder& decoder) {
    decoder.takeOneOf({"tile"});
    const auto field = static_cast<MapField>(
        decoder.takeOneOf({"global_address", "rank", "elemtype", "interleave_layout", "swizzle_mode", "fill_mode",
                           "box_dim", "global_dim", "global_stride", "element_stride"}));
    const Address map = decoder.address(decoder.operand(0), takeSpace(decoder));
    decoder.takeOneOf({"b1024"});
    decoder.takeOneOf({"b32", "b64"});
    const std::uint32_t axis = field >= MapField::Box ? decoder.integer(1) : 0;
    refuseUnless(axis < TensorMap::mostAxes - (field == MapField::Stride ? 1 : 0));
    const Operand value = decoder.source(decoder.operand(field >= MapField::Box ? 2 : 1), b64Type);
    Instruction& step = decoder.emit(plain(replaceField), {value}, static_cast<std::uint32_t>(field));
    step.address = map;
    step.target = axis;
    step.use.usedElements = 0;
}

void decodeTensorMap(Decoder& decoder) {
    if (decoder.takeOneOf({"replace", "cp_fenceproxy"}) == 0)
        return decodeReplacement(decoder);
    takeWarpwide(decoder);
    decoder.acceptAll();
    const Address source = decoder.address(decoder.operand(1), ptx::Space::Shared);
    const Address target = decoder.address(decoder.operand(0), ptx::Space::Global);
    decoder
        .emit(plain(copyMap), {source.base, decoder.constant(static_cast<std::uint64_t>(source.displacement), b64Type),
                               source.sharedTag})
        .address = target;
}

} // namespace

Opcodes tensorMapOpcodes() {
    return {{"tensormap", Domain::Any, decodeTensorMap}};
}

} // namespace kp::sim

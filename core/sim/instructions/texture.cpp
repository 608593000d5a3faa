#include "core/sim/exec/block.h"
#include "core/sim/exec/transfer.h"
#include "core/sim/instructions/families.h"
#include "core/sim/instructions/opcodes.h"
#include "core/sim/numerics/texture_unit.h"

namespace kp::sim {
namespace {

enum class TexelAction : std::uint8_t { Sample, Fetch, Gather, Load, Store };
enum class Boundary : std::uint8_t { Trap, Clamp, Zero };

/// In the order of takeShape()'s modifiers.
enum class Shape : std::uint8_t { Line, Plane, Volume, Lines, Planes, Cube, Cubes };

/// A step's operands are the object's handle, the layer, a coordinate for each dimension, and then the values.
struct Form {
    TexelAction action = TexelAction::Sample;
    Shape shape = Shape::Line;
    std::uint8_t channel = 0; ///< Of a gather.
    Boundary boundary = Boundary::Trap;

    unsigned coordinates() const { return std::array{1U, 2U, 3U, 1U, 2U, 3U, 3U}.at(static_cast<std::size_t>(shape)); }
    bool isCube() const { return shape >= Shape::Cube; }
    bool isLayered() const { return shape >= Shape::Lines && shape != Shape::Cube; }
    unsigned firstValue() const { return 2 + coordinates(); }
};

/// An array of one row can be made with either number of dimensions, and read with either.
bool suits(const TexelView& view, const Form& form) {
    if (form.isCube())
        return view.isCubeMap;
    return view.dimensions == form.coordinates() ||
           (!view.options.isLinearMemory && std::max(view.dimensions, form.coordinates()) == 2 && view.extent[1] == 1);
}

/// Fails the run, and gives null, where the lane's handle is not of the kind that the instruction needs.
const TexelView* viewFor(Warp& warp, const Instruction& step, const Form& form, unsigned lane) {
    Block& block = *warp.block;
    const bool wantsSurface = form.action >= TexelAction::Load;
    const char* kind = wantsSurface ? "surface" : "texture";
    const GlobalMemory& memory = block.launch().memory;
    const TexelView* view = memory.texelsOf(warp.registers.read<std::uint64_t>(step.operands[0])[lane]);
    std::string problem;
    if (view == nullptr || view->options.isSurface != wantsSurface)
        problem = fmt::format("used a number that is no {0} object. Give the argument a {0}(...).", kind);
    else if (view->data == nullptr)
        problem = fmt::format("used a {} whose memory had been freed.", kind);
    else if (!suits(*view, form))
        problem =
            fmt::format("used {} as a {} {}, but it is {}D.", memory.regions()[view->region].name,
                        form.isCube() ? "cube-map" : fmt::format("{}D", form.coordinates()), kind, view->dimensions);
    else if (view->options.isLinearMemory && form.action != TexelAction::Fetch)
        problem = fmt::format("sampled {}, which only tex1Dfetch can read. Give it storage=array.",
                              memory.regions()[view->region].name);
    else
        return view;
    block.fail(warp, block.keyOf(FindingKind::Fault, warp, step, lane),
               block.describeThread(warp, lane) + ' ' + problem);
    return nullptr;
}

std::uint32_t layerFor(const Warp& warp, const Instruction& step, unsigned lane) {
    return warp.registers.read<std::uint32_t>(step.operands[1])[lane];
}

template <typename Stored, typename T>
std::array<T, 3> coordinatesOf(const Warp& warp, const Instruction& step, const Form& form, unsigned lane) {
    std::array<T, 3> coordinates{};
    for (std::size_t axis = 0; axis < form.coordinates(); ++axis)
        coordinates[axis] = warp.registers.read<Stored>(step.operands[2 + axis])[lane];
    return coordinates;
}

Texel readTexel(const Warp& warp, const Instruction& step, const TexelView& view, unsigned lane) {
    const auto form = unpackMode<Form>(step.mode);
    if (form.action == TexelAction::Fetch)
        return fetchTexel(view, coordinatesOf<std::int32_t, std::int64_t>(warp, step, form, lane));
    const auto place = coordinatesOf<float, float>(warp, step, form, lane);
    if (form.isCube())
        return sampleCubeMap(view, layerFor(warp, step, lane), place);
    return form.action == TexelAction::Gather ? gatherTexels(view, place, form.channel) : sampleTexture(view, place);
}

void readTexture(Warp& warp, const Instruction& step) {
    const auto form = unpackMode<Form>(step.mode);
    for (LaneMask lanes = warp.active; lanes != 0; lanes &= lanes - 1) {
        const unsigned lane = firstLane(lanes);
        const TexelView* view = viewFor(warp, step, form, lane);
        if (view == nullptr)
            return;
        const Texel texel = form.isLayered() && !form.isCube()
                                ? readTexel(warp, step, layerOf(*view, layerFor(warp, step, lane)), lane)
                                : readTexel(warp, step, *view, lane);
        for (std::size_t channel = 0; channel < texel.size(); ++channel)
            warp.registers.slots<std::uint32_t>(step.operands[form.firstValue() + channel])[lane] = texel[channel];
    }
}

/// The offset from the surface's first texel, or nothing for an access that is left out. x counts bytes.
std::optional<std::uint64_t> placeOnSurface(Warp& warp, const Instruction& step, const TexelView& view, unsigned lane,
                                            std::int64_t bytes) {
    const auto form = unpackMode<Form>(step.mode);
    Block& block = *warp.block;
    auto place = coordinatesOf<std::int32_t, std::int64_t>(warp, step, form, lane);
    const std::size_t axes = form.coordinates() + (form.isLayered() ? 1 : 0);
    const auto lastOf = [](std::uint64_t count) { return static_cast<std::int64_t>(count) - 1; };
    std::array last{lastOf(view.extent[0] * view.texelBytes() / bytes) * bytes, lastOf(view.extent[1]),
                    lastOf(view.extent[2])};
    if (form.isLayered()) {
        place[axes - 1] = layerFor(warp, step, lane);
        last[axes - 1] = lastOf(view.layers);
    }
    const auto fail = [&](FindingKind kind, const std::string& problem) {
        block.fail(warp, block.keyOf(kind, warp, step, lane),
                   fmt::format("{} {} the surface {} at ({}), {} On a surface, x counts bytes.",
                               block.describeThread(warp, lane), form.action == TexelAction::Load ? "read" : "wrote",
                               block.launch().memory.regions()[view.region].name,
                               fmt::join(std::span(place).first(axes), ", "), problem));
        return std::nullopt;
    };
    if (place[0] % bytes != 0)
        return fail(FindingKind::Misaligned, fmt::format("but x must be a multiple of {}.", bytes));
    for (std::size_t axis = 0; axis < place.size(); ++axis) {
        if (place[axis] >= 0 && place[axis] <= last[axis])
            continue;
        if (form.boundary == Boundary::Trap)
            return fail(FindingKind::OutOfBounds,
                        fmt::format("but the last place is ({}).", fmt::join(std::span(last).first(axes), ", ")));
        if (form.boundary == Boundary::Zero || last[axis] < 0)
            return std::nullopt;
        place[axis] = std::clamp<std::int64_t>(place[axis], 0, last[axis]);
    }
    const std::uint64_t row = place[2] * view.extent[1] + place[1];
    const std::uint64_t offset = row * view.rowBytes + place[0];
    return offset + bytes <= view.bytes() ? std::optional(offset) : std::nullopt;
}

void accessSurface(Warp& warp, const Instruction& step) {
    const auto form = unpackMode<Form>(step.mode);
    const std::span<const Operand> values = std::span(step.operands).subspan(form.firstValue());
    const unsigned size = step.elementBytes;
    const auto bytes = static_cast<unsigned>(size * values.size());
    const bool isStore = form.action == TexelAction::Store;
    Lanes<std::uint64_t> offsets{};
    LaneData data{};
    for (LaneMask lanes = warp.active; lanes != 0; lanes &= lanes - 1) {
        const unsigned lane = firstLane(lanes);
        const TexelView* view = viewFor(warp, step, form, lane);
        if (view == nullptr)
            return;
        const auto offset = placeOnSurface(warp, step, *view, lane, bytes);
        std::uint8_t* const own = &data[std::size_t{lane} * bytes];
        if (offset && !isStore)
            std::memcpy(own, view->data + *offset, bytes);
        for (std::size_t index = 0; index < values.size(); ++index) {
            const Operand& operand = values[index];
            std::uint64_t value = 0;
            if (isStore) {
                value = operand.isWide ? warp.registers.read<std::uint64_t>(operand)[lane]
                                       : warp.registers.read<std::uint32_t>(operand)[lane];
                std::memcpy(own + index * size, &value, size);
                continue;
            }
            std::memcpy(&value, own + index * size, size);
            if (operand.isWide)
                warp.registers.slots<std::uint64_t>(operand)[lane] = value;
            else
                warp.registers.slots<std::uint32_t>(operand)[lane] = static_cast<std::uint32_t>(value);
        }
        if (!offset)
            continue;
        const Region& region = warp.block->launch().memory.regions()[view->region];
        offsets[lane] = view->data - region.data + *offset;
        if (warp.block->isWatched()) {
            warp.block->announceAccess(warp, step,
                                       {.region = region,
                                        .kind = isStore ? AccessKind::Store : AccessKind::Load,
                                        .lanes = laneBit(lane),
                                        .bytes = bytes,
                                        .offsets = offsets,
                                        .stored = isStore ? &data : nullptr,
                                        .isTexel = true});
        }
        if (isStore) {
            warp.block->launch().memory.noteWrite(region);
            std::memcpy(view->data + *offset, own, bytes);
        }
    }
}

Shape takeShape(Decoder& decoder) {
    return static_cast<Shape>(decoder.takeOneOf({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"}));
}

/// From [handle, {x, y}], or [handle, {layer, x, y}].
std::vector<Operand> placeOperands(Decoder& decoder, const ptx::Operand& address, const Form& form,
                                   ptx::Type coordinate) {
    refuseUnless(address.kind == ptx::Operand::Kind::Address && address.parts.size() == 1 && address.bits == 0);
    const ptx::Operand& place = address.parts.front();
    const std::span<const ptx::Operand> parts =
        place.kind == ptx::Operand::Kind::Vector ? std::span(place.parts) : std::span(&place, 1);
    const std::size_t first = form.isLayered() ? 1 : 0;
    refuseUnless(parts.size() >= first + form.coordinates());
    std::vector<Operand> operands{decoder.source({.name = address.name}, b64Type)};
    operands.push_back(form.isLayered() ? decoder.source(parts[0], b32Type) : decoder.constant(0, b32Type));
    for (const ptx::Operand& part : parts.subspan(first, form.coordinates()))
        operands.push_back(decoder.source(part, coordinate));
    return operands;
}

/// A texture here has one level, so a level of detail and gradients change nothing.
void decodeTexture(Decoder& decoder) {
    Form form;
    const bool isGather = decoder.text().opcode == "tld4";
    const std::size_t extras = isGather ? 0 : decoder.acceptOneOf({"base", "level", "grad"}).value_or(0);
    if (isGather)
        form.channel = static_cast<std::uint8_t>(decoder.takeOneOf({"r", "g", "b", "a"}));
    form.shape = takeShape(decoder);
    refuseUnless(decoder.accept("v4") && decoder.operandCount() == 2 + extras && decoder.elements(0).size() == 4);
    const ptx::Type result = decoder.takeType();
    const ptx::Type coordinate = decoder.takeType();
    refuseUnless(result.bits == 32 && result.packed == 1 && coordinate.bits == 32);
    form.action = isGather ? TexelAction::Gather : (coordinate.isFloating() ? TexelAction::Sample : TexelAction::Fetch);
    refuseUnless(!form.isCube() || form.action == TexelAction::Sample);
    std::vector<Operand> operands = placeOperands(decoder, decoder.operand(1), form, coordinate);
    for (const ptx::Operand& element : decoder.elements(0))
        operands.push_back(decoder.destination(element, result));
    decoder.emit(plain(readTexture), std::move(operands), packMode(form));
}

void decodeSurface(Decoder& decoder) {
    const bool isStore = decoder.text().opcode == "sust";
    refuseUnless(decoder.accept("b") && decoder.operandCount() == 2);
    Form form{isStore ? TexelAction::Store : TexelAction::Load, takeShape(decoder)};
    refuseUnless(!form.isCube());
    form.boundary = static_cast<Boundary>(decoder.takeOneOf({"trap", "clamp", "zero"}));
    decoder.acceptOneOf({"ca", "cg", "cs", "cv", "wb", "wt"});
    const auto vector = decoder.acceptOneOf({"v2", "v4"});
    const ptx::Type type = decoder.takeType();
    const std::span<const ptx::Operand> values = decoder.elements(isStore ? 1 : 0);
    refuseUnless(values.size() == (vector ? 2U << *vector : 1U) && type.bits >= 8 &&
                 type.bytes() * values.size() <= 16);
    std::vector<Operand> operands = placeOperands(decoder, decoder.operand(isStore ? 0 : 1), form, b32Type);
    for (const ptx::Operand& value : values)
        operands.push_back(isStore ? decoder.source(value, type) : decoder.destination(value, type));
    decoder.emit(plain(accessSurface), std::move(operands), packMode(form)).elementBytes =
        static_cast<std::uint8_t>(type.bytes());
}

} // namespace

Opcodes textureOpcodes() {
    return {{"tex", Domain::Any, decodeTexture},
            {"tld4", Domain::Any, decodeTexture},
            {"suld", Domain::Any, decodeSurface},
            {"sust", Domain::Any, decodeSurface}};
}

} // namespace kp::sim

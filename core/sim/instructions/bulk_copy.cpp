#include "core/sim/instructions/bulk_copy.h"

#include "core/base/error.h"
#include "core/sim/exec/bulk_transfer.h"
#include "core/sim/exec/placement.h"
#include "core/sim/instructions/atomic.h"
#include "core/sim/instructions/cluster.h"
#include "core/sim/instructions/families.h"
#include "core/sim/instructions/qualifiers.h"
#include "core/sim/numerics/conversion.h"

namespace kp::sim {
namespace {

enum class Route : std::uint8_t { ToShared, ToGlobal, BetweenBlocks };

/// The step's `mode`. Its `target` is the type of the elements, or for a tensor the number of its dimensions.
struct CopyForm {
    Route route = Route::ToShared;
    bool reduces = false;
    AtomicOperation operation = AtomicOperation::Add;
    bool isMulticast = false;
};

/// The step's `address` is the target, or the tensor map. Two more addresses take three operands each.
enum CopyOperand : std::size_t { OtherAddress = 0, BarrierAddress = 3, Ranks = 6, Rest };

void addAddress(Decoder& decoder, const Address& address, std::vector<Operand>& operands) {
    for (Operand part : {address.base, decoder.constant(static_cast<std::uint64_t>(address.displacement), b64Type),
                         address.sharedTag}) {
        part.isSource = true;
        operands.push_back(part);
    }
}

std::uint64_t addressAt(const Warp& warp, const Instruction& step, CopyOperand first, ptx::Space space, unsigned lane) {
    const std::int64_t displacement = warp.registers.read<std::int64_t>(step.operands[first + 1])[0];
    return addressOf(warp, {space, step.operands[first], displacement, step.operands[first + 2]}, lane);
}

std::uint32_t wordAt(const Warp& warp, const Instruction& step, std::size_t operand, unsigned lane) {
    return warp.registers.read<std::uint32_t>(step.operands[operand])[lane];
}

std::optional<std::uint32_t> ranksOf(const Warp& warp, const Instruction& step, unsigned lane) {
    return unpackMode<CopyForm>(step.mode).isMulticast ? std::optional(wordAt(warp, step, Ranks, lane) & 0xFFFFU)
                                                       : std::nullopt;
}

std::uint32_t packType(ptx::Type type) {
    return type.bits << 8U | static_cast<std::uint32_t>(type.kind);
}

Reducer reducerOf(const Instruction& step) {
    const auto form = unpackMode<CopyForm>(step.mode);
    return form.reduces ? reducerFor(form.operation, {static_cast<ptx::TypeKind>(step.target % 256), step.target >> 8U})
                        : Reducer();
}

/// The last operand is the number of bytes.
void copyBytes(Warp& warp, const Instruction& step, unsigned lane) {
    const Route route = unpackMode<CopyForm>(step.mode).route;
    const std::uint64_t target = addressOf(warp, step.address, lane);
    const std::uint64_t source =
        addressAt(warp, step, OtherAddress, route == Route::ToShared ? ptx::Space::Global : ptx::Space::Shared, lane);
    const std::uint64_t barrier = addressAt(warp, step, BarrierAddress, ptx::Space::Shared, lane);
    const std::uint32_t bytes = wordAt(warp, step, Rest, lane);
    BulkTransfer transfer(warp, step, lane);
    if ((target | source | bytes) % BulkTransfer::pieceBytes != 0)
        return transfer.fail(
            FindingKind::Misaligned,
            fmt::format("started a bulk copy of {} bytes, but its size and both its addresses must be multiples of 16.",
                        bytes));
    if (route == Route::ToGlobal) {
        const Bytes data = transfer.readShared(transfer.piecesAt(source, bytes, AccessKind::Load), nullptr);
        return transfer.writeGlobal(std::array{BoxRun{target, 0, bytes}}, data, reducerOf(step), false);
    }
    Delivery delivery{.target = transfer.piecesAt(target, bytes, AccessKind::Store), .reducer = reducerOf(step)};
    if (route == Route::BetweenBlocks) {
        delivery.data =
            transfer.readShared(transfer.piecesAt(source, bytes, AccessKind::Load), transfer.barrierAt(barrier));
    } else if (!transfer.hasFailed() && bytes > 0) {
        delivery.data.resize(bytes);
        transfer.readGlobal(std::array{BoxRun{source, 0, bytes}}, delivery.data);
    }
    transfer.deliver(Agent::BulkCopy, std::move(delivery), barrier, ranksOf(warp, step, lane));
}

std::optional<TensorMap> readTensorMap(const Warp& warp, const Instruction& step, unsigned lane,
                                       BulkTransfer& transfer) {
    constexpr std::uint64_t alignment = 64;
    const std::uint64_t address = addressOf(warp, step.address, lane);
    const Region* const region = windowAt(warp, ptx::Space::Generic, address).region;
    if (region != nullptr && region->space == ptx::Space::Local)
        transfer.fail(FindingKind::Fault, "used a tensor map that is a copy in its local memory. Declare the parameter "
                                          "const __grid_constant__, and pass it on by address.");
    else if (region != nullptr && region->space == ptx::Space::Shared)
        transfer.fail(FindingKind::Fault, "used a tensor map in shared memory, where the copy engine cannot read it.");
    else if (address % alignment != 0)
        transfer.fail(FindingKind::Misaligned, "used a tensor map whose address is no multiple of 64.");
    Bytes stored(TensorMap::encodedBytes);
    transfer.readGlobal(std::array{BoxRun{address, 0, TensorMap::encodedBytes}}, stored);
    try {
        return transfer.hasFailed() ? std::nullopt : std::optional(loadRaw<StoredTensorMap>(stored.data()).read());
    } catch (const Error& mistake) {
        transfer.fail(FindingKind::Fault, fmt::format("used a tensor map that is not valid, as where "
                                                      "cuTensorMapEncodeTiled has failed or was never called. {}",
                                                      mistake.what()));
        return std::nullopt;
    }
}

ptx::Type typeOf(TensorElement element) {
    using enum TensorElement;
    const ptx::TypeKind integer = element == I32 || element == I64 ? ptx::TypeKind::Signed : ptx::TypeKind::Unsigned;
    return {element < F16 ? integer : (element == BF16 ? ptx::TypeKind::BFloat : ptx::TypeKind::Float),
            8 * sizeOf(element)};
}

/// What the hardware refuses.
void checkBoxCopy(BulkTransfer& transfer, const Instruction& step, const TensorMap& map, const Corner& corner,
                  std::uint32_t start) {
    constexpr std::uint32_t lineBytes = 128;
    const auto form = unpackMode<CopyForm>(step.mode);
    if (map.interleaveBytes != 0)
        transfer.fail(FindingKind::Unsupported,
                      "used an interleaved tensor map, which the simulator does not support. This kernel needs a GPU.");
    else if (map.axes.size() != step.target)
        transfer.fail(FindingKind::Fault, fmt::format("gave {} coordinates, but the tensor map has {} dimensions.",
                                                      step.target, map.axes.size()));
    else if (start % lineBytes != 0)
        transfer.fail(FindingKind::Misaligned,
                      fmt::format("copied a box at {} bytes past a multiple of 128 in shared memory, where it must "
                                  "start. Dynamic shared memory follows the static arrays, so align it too.",
                                  start % lineBytes));
    else if (std::int64_t{corner[0]} * sizeOf(map.element) % BulkTransfer::pieceBytes != 0)
        transfer.fail(
            FindingKind::Misaligned,
            fmt::format("gave {} as the first coordinate of a box, but its rows must start at a multiple of 16 bytes.",
                        corner[0]));
    else if (form.route == Route::ToGlobal && std::ranges::min(corner) < 0)
        transfer.fail(FindingKind::Fault,
                      fmt::format("gave the coordinate {} to a tensor store, which takes no negative one.",
                                  std::ranges::min(corner)));
    else if (form.reduces && reducerFor(form.operation, typeOf(map.element)).apply == nullptr)
        transfer.fail(
            FindingKind::Fault,
            fmt::format("asked for a reduction that the copy engine lacks for elements of {}.", nameOf(map.element)));
}

Bytes loadBox(BulkTransfer& transfer, const TensorMap& map, std::span<const BoxRun> runs) {
    constexpr std::uint16_t nanPattern = 0x7FF7;
    Bytes box(map.boxBytes());
    for (std::size_t at = 0; map.fillsWithNan && at < box.size(); at += sizeof nanPattern)
        storeRaw(&box[at], nanPattern);
    transfer.readGlobal(runs, box);
    if (map.element < TensorElement::TF32)
        return box;
    const Conversion rounded{.to = NumberType::TF32, .from = NumberType::F32};
    for (const BoxRun& run : runs) {
        for (std::uint32_t at = run.start; at < run.start + run.bytes; at += sizeof(float))
            storeRaw(&box[at], static_cast<std::uint32_t>(rounded(loadRaw<std::uint32_t>(&box[at]))));
    }
    return box;
}

/// What lies beyond the tensor's edges is not stored, and so is not read. But an H200 writes all of a row's last 16
/// bytes.
void storeBox(BulkTransfer& transfer, const CopyForm& form, const TensorMap& map, std::vector<BoxRun> runs,
              std::uint64_t source) {
    const std::vector<std::uint32_t> all = sharedAddressesOf(map, transfer.sharedAddressOf(source));
    std::vector<std::uint32_t> used;
    for (BoxRun& run : runs) {
        const auto first = all.begin() + run.start / BulkTransfer::pieceBytes;
        run.start = static_cast<std::uint32_t>(used.size() * BulkTransfer::pieceBytes);
        run.bytes = static_cast<std::uint32_t>(alignedUp(run.bytes, BulkTransfer::pieceBytes));
        used.insert(used.end(), first, first + run.bytes / BulkTransfer::pieceBytes);
    }
    const Bytes data = transfer.readShared(transfer.piecesAt(source, std::move(used), AccessKind::Load), nullptr);
    transfer.writeGlobal(runs, data, form.reduces ? reducerFor(form.operation, typeOf(map.element)) : Reducer(),
                         map.element != TensorElement::F32Ftz && map.element != TensorElement::TF32Ftz);
}

/// The last operands are the coordinates.
void copyBox(Warp& warp, const Instruction& step, unsigned lane) {
    const auto form = unpackMode<CopyForm>(step.mode);
    const std::uint64_t shared = addressAt(warp, step, OtherAddress, ptx::Space::Shared, lane);
    Corner corner{};
    for (std::size_t axis = 0; axis < step.target; ++axis)
        corner.at(axis) = static_cast<std::int32_t>(wordAt(warp, step, Rest + axis, lane));
    BulkTransfer transfer(warp, step, lane);
    const std::optional<TensorMap> map = readTensorMap(warp, step, lane, transfer);
    if (map)
        checkBoxCopy(transfer, step, *map, corner, transfer.sharedAddressOf(shared));
    if (!map || transfer.hasFailed())
        return;
    if (form.route == Route::ToGlobal)
        return storeBox(transfer, form, *map, runsOf(*map, corner), shared);
    Delivery delivery{
        transfer.piecesAt(shared, sharedAddressesOf(*map, transfer.sharedAddressOf(shared)), AccessKind::Store),
        loadBox(transfer, *map, runsOf(*map, corner))};
    transfer.deliver(Agent::BulkCopy, std::move(delivery),
                     addressAt(warp, step, BarrierAddress, ptx::Space::Shared, lane), ranksOf(warp, step, lane));
}

/// The last operands are the values.
void sendMessage(Warp& warp, const Instruction& step, unsigned lane) {
    Delivery delivery{.reducer = reducerOf(step)};
    for (const Operand& value : std::span(step.operands).subspan(Rest)) {
        if (value.isWide)
            appendRaw(delivery.data, warp.registers.read<std::uint64_t>(value)[lane]);
        else
            appendRaw(delivery.data, warp.registers.read<std::uint32_t>(value)[lane]);
    }
    BulkTransfer transfer(warp, step, lane);
    const std::uint64_t target = addressOf(warp, step.address, lane);
    delivery.target = transfer.piecesAt(target, {transfer.sharedAddressOf(target)}, AccessKind::Store,
                                        static_cast<unsigned>(delivery.data.size()));
    transfer.deliver(Agent::Message, std::move(delivery),
                     addressAt(warp, step, BarrierAddress, step.address.space, lane), std::nullopt);
}

template <void (*Start)(Warp&, const Instruction&, unsigned)>
void startInEachLane(Warp& warp, const Instruction& step) {
    forEachLane(warp.active, [&](unsigned lane) { Start(warp, step, lane); });
}

CopyForm takeCopyForm(Decoder& decoder) {
    const ptx::Space to = takeSpace(decoder);
    const ptx::Space from = takeSpace(decoder);
    refuseUnless((to == ptx::Space::Shared && from == ptx::Space::Global) || from == ptx::Space::Shared);
    CopyForm form{to == ptx::Space::Global ? Route::ToGlobal
                                           : (from == ptx::Space::Global ? Route::ToShared : Route::BetweenBlocks)};
    decoder.takeOneOf({form.route == Route::ToGlobal ? "bulk_group" : "mbarrier::complete_tx::bytes"});
    form.isMulticast = decoder.accept("multicast::cluster");
    form.reduces = decoder.accept("reduce");
    if (form.reduces)
        form.operation = takeAtomicOperation(decoder);
    return form;
}

/// Those before `Rest`.
std::vector<Operand> takeCopyOperands(Decoder& decoder, const CopyForm& form, const Address& other,
                                      std::size_t barrierAt) {
    std::vector<Operand> operands;
    addAddress(decoder, other, operands);
    addAddress(decoder,
               form.route == Route::ToGlobal ? Address()
                                             : decoder.address(decoder.operand(barrierAt), ptx::Space::Shared),
               operands);
    operands.push_back(form.isMulticast ? decoder.source(decoder.operand(barrierAt + 1), b32Type) : Operand());
    return operands;
}

void decodeBoxCopy(Decoder& decoder, const CopyForm& form) {
    const unsigned rank = decoder.takeOneOf({"1d", "2d", "3d", "4d", "5d"}) + 1;
    decoder.accept("tile");
    decoder.accept("cta_group::1");
    const std::size_t mapAt = form.route == Route::ToGlobal ? 0 : 1;
    const ptx::Operand& tensor = decoder.operand(mapAt);
    refuseUnless(form.route != Route::BetweenBlocks && tensor.parts.size() == 1);
    const std::vector<ptx::Operand>& corner =
        tensor.parts.front().kind == ptx::Operand::Kind::Vector ? tensor.parts.front().parts : tensor.parts;
    refuseUnless(corner.size() == rank);
    std::vector<Operand> operands =
        takeCopyOperands(decoder, form, decoder.address(decoder.operand(1 - mapAt), ptx::Space::Shared), 2);
    for (const ptx::Operand& coordinate : corner)
        operands.push_back(decoder.source(coordinate, b32Type));
    const Address map = decoder.address({tensor.kind, tensor.name, tensor.bits}, ptx::Space::Generic);
    Instruction& step = decoder.emit(plain(startInEachLane<copyBox>), std::move(operands), packMode(form));
    step.address = map;
    step.target = rank;
}

ptx::Type takeReducedType(Decoder& decoder, const CopyForm& form) {
    const ptx::Type type = decoder.takeType();
    decoder.accept("noftz");
    refuseUnless(!form.reduces || (type.packed == 1 && reducerFor(form.operation, type).apply != nullptr));
    return type;
}

void decodeByteCopy(Decoder& decoder, const CopyForm& form) {
    const ptx::Type type = form.reduces ? takeReducedType(decoder, form) : b32Type;
    const Address source =
        decoder.address(decoder.operand(1), form.route == Route::ToShared ? ptx::Space::Global : ptx::Space::Shared);
    const Address target =
        decoder.address(decoder.operand(0), form.route == Route::ToGlobal ? ptx::Space::Global : ptx::Space::Shared);
    std::vector<Operand> operands = takeCopyOperands(decoder, form, source, 3);
    operands.push_back(decoder.source(decoder.operand(2), b32Type));
    Instruction& step = decoder.emit(plain(startInEachLane<copyBytes>), std::move(operands), packMode(form));
    step.address = target;
    step.target = packType(type);
}

} // namespace

void decodeBulkCopy(Decoder& decoder) {
    noteAsyncWork(decoder);
    if (decoder.accept("commit_group"))
        return emitSyncEvent(decoder, SyncEvent::CopyCommit);
    if (decoder.accept("wait_group")) {
        decoder.accept("read");
        return emitSyncEvent(decoder, SyncEvent::CopyWait, decoder.integer(0));
    }
    if (decoder.accept("prefetch"))
        return decoder.acceptAll();
    skipCacheHints(decoder);
    const CopyForm form = takeCopyForm(decoder);
    decoder.accept("tensor") ? decodeBoxCopy(decoder, form) : decodeByteCopy(decoder, form);
}

void decodeMessage(Decoder& decoder) {
    noteAsyncWork(decoder);
    CopyForm form{Route::BetweenBlocks, decoder.text().opcode == "red"};
    if (form.reduces)
        form.operation = takeAtomicOperation(decoder);
    decoder.takeOneOf({"mbarrier::complete_tx::bytes"});
    takeOrdering(decoder, Ordering::Weak);
    const ptx::Space space = takeSpace(decoder);
    const ptx::Type type = takeReducedType(decoder, form);
    refuseUnless(takeVectorLength(decoder) == decoder.elements(1).size() && type.bits >= 32);
    std::vector<Operand> operands(BarrierAddress);
    addAddress(decoder, decoder.address(decoder.operand(2), space), operands);
    operands.resize(Rest);
    for (const ptx::Operand& value : decoder.elements(1))
        operands.push_back(decoder.source(value, type));
    const Address target = decoder.address(decoder.operand(0), space);
    Instruction& step = decoder.emit(plain(startInEachLane<sendMessage>), std::move(operands), packMode(form));
    step.address = target;
    step.target = packType(type);
}

} // namespace kp::sim

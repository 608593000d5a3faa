#include "core/base/text.h"
#include "core/sim/decode/function_builder.h"
#include "core/sim/exec/bulk_transfer.h"
#include "core/sim/exec/placement.h"
#include "core/sim/instructions/cluster.h"
#include "core/sim/instructions/fragment.h"
#include "core/sim/instructions/warp.h"
#include "core/sim/numerics/tensor_core.h"

/// wgmma and setmaxnreg. Each warp computes its 16 rows of a product at once, and the four meet at the fence and the
/// wait.
namespace kp::sim {
namespace {

constexpr unsigned rowsOfWarp = 16;
constexpr unsigned chunkBytes = 16;
/// Of a row of A as it is stored, whatever its type.
constexpr unsigned rowBytes = 32;

/// The step's `mode`. Its operands are the registers of D, those of A or its descriptor, and then the Tail.
struct WarpgroupForm {
    std::uint8_t tiles = 1; ///< Of 8 columns.
    NumberType a = NumberType::F16;
    NumberType b = NumberType::F16;
    bool isHalf : 1 = false; ///< Of the sums.
    bool hasAInRegisters : 1 = false;
    bool isSparse : 1 = false;
    bool usesUpperLanes : 1 = false; ///< For the metadata.
    bool negates : 1 = false;
    bool saturates : 1 = false;
    bool transposesA : 1 = false;
    bool transposesB : 1 = false;

    unsigned sumRegisters() const { return tiles * (isHalf ? 2U : 4U); }
    unsigned length() const { return rowBytes * 8 / widthOf(a); }
    MatrixFragment fragmentOfA() const { return {{"", rowsOfWarp, 8, length()}, Role::A, a}; }
};

/// Counted from the last operand.
enum Tail : std::size_t { Accumulates = 1, Metadata, DescriptorOfB };

/// Where a matrix lies in shared memory.
struct Descriptor {
    explicit Descriptor(std::uint64_t bits)
        : start(field(bits, 0)), leading(field(bits, 16)), stride(field(bits, 32)), firstLine((bits >> 49U) & 7U),
          swizzleBytes(bits >> 62U == 0 ? 0 : 256U >> (bits >> 62U)) {}

    /// Of the 16 bytes number `chunk` in row `row`. A row runs along k, or in a transposed matrix across it.
    std::uint32_t addressOf(unsigned row, unsigned chunk, bool isTransposed) const {
        const unsigned pitch = std::max(swizzleBytes, chunkBytes);
        const bool swaps = isTransposed && swizzleBytes == 0;
        const unsigned along = chunk * chunkBytes;
        return swizzled(start + row / 8 * (swaps ? leading : stride) + row % 8 * pitch +
                            along / pitch * (swaps ? stride : leading) + along % pitch,
                        swizzleBytes, firstLine);
    }

    static std::uint32_t field(std::uint64_t bits, unsigned shift) {
        return static_cast<std::uint32_t>((bits >> shift) & 0x3FFFU) * chunkBytes;
    }

    std::uint32_t start;
    std::uint32_t leading;
    std::uint32_t stride;
    std::uint32_t firstLine;
    std::uint32_t swizzleBytes;
};

/// Some rows of A, or the columns of B.
struct MatrixLines {
    unsigned first = 0;
    unsigned count = 0;
    unsigned length = 0;
    unsigned width = 0; ///< In bits.
    bool isTransposed = false;
};

template <typename Element>
void unpackChunk(const std::uint8_t* chunk, std::uint64_t* elements, std::size_t stride) {
    for (std::size_t index = 0; index < chunkBytes / sizeof(Element); ++index)
        elements[index * stride] = loadRaw<Element>(chunk + index * sizeof(Element));
}

/// Empty, with the run ended, where the descriptor leads out of its array.
std::vector<std::uint64_t> readMatrix(Warp& warp, const Instruction& step, const Operand& described,
                                      const MatrixLines& lines) {
    const unsigned lane = firstLane(warp.active);
    const Descriptor descriptor(warp.registers.read<std::uint64_t>(described)[lane]);
    const unsigned perChunk = chunkBytes * 8 / lines.width;
    const unsigned rows = lines.isTransposed ? lines.length : lines.count;
    const unsigned chunks = (lines.isTransposed ? lines.count : lines.length) / perChunk;
    std::vector<std::uint32_t> places(std::size_t{rows} * chunks);
    for (unsigned index = 0; index < places.size(); ++index) {
        places[index] = lines.isTransposed
                            ? descriptor.addressOf(index / chunks, lines.first / perChunk + index % chunks, true)
                            : descriptor.addressOf(lines.first + index / chunks, index % chunks, false);
    }
    BulkTransfer transfer(warp, step, lane);
    const Pieces pieces =
        transfer.piecesAt(addresses::genericOfShared(descriptor.start, 0), std::move(places), AccessKind::Load);
    if (transfer.hasFailed())
        return {};
    warp.block->announce(&Observer::onAsyncAccess, warp, step,
                         AsyncAccess{Agent::Product, AccessKind::Load, lane, pieces});
    std::vector<std::uint64_t> elements(std::size_t{lines.count} * lines.length);
    for (std::size_t index = 0; index < pieces.offsets.size(); ++index) {
        const std::uint8_t* const chunk = pieces.region->data + pieces.offsets[index];
        if (lines.isTransposed)
            unpackChunk<std::uint16_t>(chunk, &elements[index % chunks * perChunk * lines.length + index / chunks],
                                       lines.length);
        else if (lines.width == 32)
            unpackChunk<std::uint32_t>(chunk, &elements[index * perChunk], 1);
        else if (lines.width == 16)
            unpackChunk<std::uint16_t>(chunk, &elements[index * perChunk], 1);
        else if (lines.width == 8)
            unpackChunk<std::uint8_t>(chunk, &elements[index * perChunk], 1);
        for (unsigned bit = 0; lines.width == 1 && bit < perChunk; ++bit)
            elements[index * perChunk + bit] = (chunk[bit / 8] >> (bit % 8)) & 1U;
    }
    return elements;
}

/// Calls `visit(word, index)` for each lane of each register of D, with the index of its first element among the sums.
template <typename Visit>
void forEachSum(Warp& warp, const Instruction& step, const WarpgroupForm& form, const Visit& visit) {
    const unsigned columns = form.tiles * 8U;
    for (unsigned index = 0; index < form.sumRegisters(); ++index) {
        const unsigned element = form.isHalf ? 2 * index : index;
        const unsigned first = element / 2 % 2 * 8 * columns + element / 4 * 8 + element % 2;
        Lanes<std::uint32_t>& words = warp.registers.slots<std::uint32_t>(step.operands[index]);
        for (unsigned lane = 0; lane < warpLanes; ++lane)
            visit(words[lane], first + lane / 4 * columns + lane % 4 * 2);
    }
}

bool requireWholeWarpgroup(Warp& warp, const Instruction& step) {
    const unsigned threads = warp.block->launch().geometry.threads();
    if ((warp.index / Warpgroup::warps + 1) * Warpgroup::warps * warpLanes <= threads)
        return true;
    warp.block->fail(warp, step, firstLane(warp.active), FindingKind::Fault,
                     fmt::format("ran an instruction for a warpgroup of 128 threads, but the block has {}.",
                                 counted(threads, "thread")));
    return false;
}

template <VectorLevel Level>
void multiply(Warp& warp, const Instruction& step) {
    if (!requireWholeWarpgroup(warp, step))
        return;
    const auto form = unpackMode<WarpgroupForm>(step.mode);
    const auto tail = [&](Tail place) -> const Operand& { return step.operands[step.operands.size() - place]; };
    const NumberType sum = isFloat(form.a) ? (form.isHalf ? NumberType::F16 : NumberType::F32) : NumberType::S32;
    MatrixProduct product{rowsOfWarp, form.tiles * 8U, form.length(), form.a, form.b, sum, sum, form.length()};
    product.saturates = form.saturates;
    product.hasByteMultipliers = true;
    std::vector<std::uint8_t> places;
    if (form.isSparse)
        product.places = places = sparsePlaces(warp.registers.read<std::uint32_t>(tail(Metadata)),
                                               form.usesUpperLanes ? 1 : 0, form.a, product.k);

    const unsigned width = widthOf(form.a);
    std::vector<std::uint64_t> a;
    if (form.hasAInRegisters) {
        Elements held;
        form.fragmentOfA().read(warp, std::span(step.operands).subspan(form.sumRegisters()), held);
        a.assign(held.data(), held.data() + std::size_t{rowsOfWarp} * product.k);
    } else {
        a = readMatrix(warp, step, step.operands[form.sumRegisters()],
                       {warp.index % Warpgroup::warps * rowsOfWarp, rowsOfWarp, product.k, width, form.transposesA});
    }
    const std::vector<std::uint64_t> b =
        readMatrix(warp, step, tail(DescriptorOfB), {0, product.n, product.depth(), width, form.transposesB});
    if (a.empty() || b.empty())
        return;
    for (std::uint64_t& element : form.negates ? std::span(a) : std::span<std::uint64_t>())
        element ^= std::uint64_t{1} << (width - 1);

    Elements sums;
    const std::uint32_t kept = (warp.registers.predicate(tail(Accumulates)) & warp.active) != 0 ? ~0U : 0;
    forEachSum(warp, step, form, [&](std::uint32_t word, unsigned index) {
        sums[index] = word & kept & (form.isHalf ? 0xFFFFU : ~0U);
        if (form.isHalf)
            sums[index + 1] = (word & kept) >> 16U;
    });
    multiplyAccumulate(product, a, b, sums, Level);
    forEachSum(warp, step, form, [&](std::uint32_t& word, unsigned index) {
        word = static_cast<std::uint32_t>(form.isHalf ? sums[index] | sums[index + 1] << 16U : sums[index]);
    });
}

/// The tensor cores work for all four warps at once, so a product that has ended for one has ended for all. Kernels
/// rely on that when one thread gives a tile back for its whole warpgroup.
void waitForWarpgroup(Warp& warp, const Instruction& step) {
    if (!requireWholeWarpgroup(warp, step))
        return;
    const unsigned group = warp.index / Warpgroup::warps;
    unsigned& waiting = warp.block->warpgroups()[group].waitingWarps;
    if (++waiting < Warpgroup::warps)
        return warp.flow->holdAtBarrier(warp.active);
    waiting = 0;
    for (unsigned index = 0; index < Warpgroup::warps; ++index)
        warp.block->warp(group * Warpgroup::warps + index).flow->release(allLanes, Wait::Barrier);
}

/// The step's `mode` is the number for each thread.
void setRegisters(Warp& warp, const Instruction& step) {
    constexpr unsigned registerFile = 65536;
    if (!requireWholeWarpgroup(warp, step))
        return;
    warp.block->warpgroups()[warp.index / Warpgroup::warps].registers = step.mode;
    unsigned total = 0;
    for (const Warpgroup& group : warp.block->warpgroups())
        total += group.registers * Warpgroup::warps * warpLanes;
    if (total > registerFile)
        warp.block->fail(
            warp, step, firstLane(warp.active), FindingKind::Deadlock,
            fmt::format(
                "set its registers to {}, so that the block's warpgroups ask for {} in all. A multiprocessor has {}, "
                "so setmaxnreg.inc would wait for ever.",
                step.mode, total, registerFile));
}

WarpgroupForm takeWarpgroupForm(Decoder& decoder) {
    WarpgroupForm form{.isSparse = acceptSparsity(decoder)};
    const NumberType sum = takeElementType(decoder);
    form.a = takeElementType(decoder);
    form.b = takeElementType(decoder);
    form.isHalf = sum == NumberType::F16;
    form.hasAInRegisters = decoder.elements(1).size() > 1;
    form.saturates = decoder.accept("satfinite");
    refuseUnless(form.a != NumberType::B1 || (decoder.accept("and") && decoder.accept("popc") && !form.isSparse));
    const std::size_t tiles = decoder.elements(0).size() / (form.isHalf ? 2 : 4);
    form.tiles = static_cast<std::uint8_t>(tiles);
    const unsigned width = widthOf(form.a);
    refuseUnless(tiles >= 1 && tiles <= 32 && decoder.elements(0).size() == form.sumRegisters() &&
                 width == widthOf(form.b) && width != 4 && width <= 32 && isFloat(form.a) == isFloat(form.b) &&
                 decoder.accept(fmt::format("m64n{}k{}", tiles * 8, form.length() * (form.isSparse ? 2 : 1))));
    return form;
}

void decodeWarpgroupProduct(Decoder& decoder) {
    WarpgroupForm form = takeWarpgroupForm(decoder);
    std::vector<Operand> operands;
    for (const ptx::Operand& element : decoder.elements(0))
        operands.push_back(decoder.destination(element, b32Type));
    if (form.hasAInRegisters)
        form.fragmentOfA().decodeSources(decoder, 1, 4, operands);
    const auto registers = static_cast<std::uint32_t>(operands.size());
    if (!form.hasAInRegisters)
        operands.push_back(decoder.source(decoder.operand(1), b64Type));
    operands.push_back(decoder.source(decoder.operand(2), b64Type));
    std::size_t next = 3;
    operands.push_back(form.isSparse ? decoder.source(decoder.operand(next++), b32Type) : Operand());
    form.usesUpperLanes = form.isSparse && decoder.integer(next++) != 0;
    operands.push_back(decoder.source(decoder.operand(next++), predicateType));
    if (isFloat(form.a)) {
        form.negates = decoder.integer(next) != decoder.integer(next + 1);
        next += 2;
    }
    form.transposesA = widthOf(form.a) == 16 && !form.hasAInRegisters && decoder.integer(next++) != 0;
    form.transposesB = widthOf(form.a) == 16 && decoder.integer(next++) != 0;
    refuseUnless(next == decoder.operandCount());
    // The check of accumulators finds their number, with that of A's registers, in `target`.
    decoder.emit({multiply<VectorLevel::Portable>, multiply<VectorLevel::Avx2>}, std::move(operands), packMode(form))
        .target = registers;
}

/// A warp meets only before these, since none of them stores.
void takeAlignment(Decoder& decoder) {
    decoder.takeOneOf({"sync"});
    decoder.accept("aligned");
    decoder.emit(rendezvousRoutine(), {decoder.constant(allLanes, b32Type)}, decoder.text().ptxLine);
}

void decodeWarpgroup(Decoder& decoder) {
    noteAsyncWork(decoder);
    decoder.function().program().program().hasWarpgroups = true;
    takeAlignment(decoder);
    switch (decoder.takeOneOf({"mma_async", "fence", "commit_group", "wait_group"})) {
    case 0:
        return decodeWarpgroupProduct(decoder);
    case 1:
        // On an H200, no product starts until all four warps have come.
        emitSyncEvent(decoder, SyncEvent::ProductFence);
        decoder.emit(plain(waitForWarpgroup), {});
        break;
    case 2:
        return emitSyncEvent(decoder, SyncEvent::ProductCommit);
    default:
        decoder.emit(plain(waitForWarpgroup), {});
        emitSyncEvent(decoder, SyncEvent::ProductWait, decoder.integer(0));
    }
}

void decodeRegisterCount(Decoder& decoder) {
    decoder.acceptAll();
    decoder.emit(plain(setRegisters), {}, decoder.integer(0));
}

} // namespace

Opcodes warpgroupOpcodes() {
    return {{"wgmma", Domain::Any, decodeWarpgroup}, {"setmaxnreg", Domain::Any, decodeRegisterCount}};
}

} // namespace kp::sim

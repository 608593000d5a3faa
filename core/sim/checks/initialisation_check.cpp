#include "core/sim/checks/checks.h"
#include "core/sim/checks/wording.h"
#include "core/sim/exec/block.h"

#include <fmt/format.h>

namespace kp::sim {
namespace {

/// A byte for each byte of a region: 1 once it has been written.
using Marks = std::span<std::uint8_t>;

/// The mark while a cp.async is on its way there.
constexpr std::uint8_t awaited = 2;

/// As a count of marked bytes: marks may now be taken back, so the count is given up for this block.
constexpr std::size_t neverAgain = SIZE_MAX / 2;

bool isAnyMarked(Marks marks, std::int64_t start, std::int64_t end) {
    const auto clamped = [&](std::int64_t offset) {
        return marks.begin() + std::clamp<std::int64_t>(offset, 0, std::ssize(marks));
    };
    return start < end && std::find(clamped(start), clamped(end), 1) != clamped(end);
}

class InitialisationCheck final : public Observer {
public:
    InitialisationCheck(const Block& block, std::shared_ptr<UnwrittenReads> handedOn)
        : m_block(block), m_handedOn(std::move(handedOn)), m_markedBytes(block.sharedArrays().size()) {
        for (const Region& array : block.sharedArrays())
            m_shared.emplace_back(array.bytes);
        for (unsigned warp = 0; warp < block.warpCount(); ++warp)
            m_local.emplace_back(block.localMemory(block.warp(warp)).bytes);
    }

    bool wantsAccesses() const override { return true; }
    bool caresAbout(const Region& region, AccessKind /*kind*/) const override {
        return region.space == ptx::Space::Shared || region.space == ptx::Space::Local;
    }

    void onBlockStart() override {
        for (std::size_t array = 0; array < m_shared.size(); ++array) {
            const bool isReserved = m_block.program().sharedArrays[array].kind == SharedArray::Kind::Reserved;
            std::memset(m_shared[array].data(), isReserved ? 1 : 0, m_shared[array].size());
            m_markedBytes[array] = 0;
        }
        for (unsigned warp = 0; warp < m_block.warpCount() && m_block.program().stackBytes > 0; ++warp)
            clearFrames(m_block.warp(warp), allLanes, 0);
    }

    void onCall(const Warp& warp, const Call& call) override {
        if (call.callee.frameBytes > 0)
            clearFrames(warp, call.lanes, call.depth);
    }

    void clearFrames(const Warp& warp, LaneMask lanes, std::uint32_t depth) {
        const CallStack& calls = m_block.calls(warp);
        forEachLane(lanes, [&](unsigned lane) {
            const std::uint32_t start = depth == 0 ? 0 : calls.framesAt(depth - 1)[lane].stackEnd;
            std::memset(m_local[warp.index].data() + std::size_t{lane} * m_block.program().stackBytes + start, 0,
                        calls.framesAt(depth)[lane].stackEnd - start);
        });
    }

    /// The check of asynchronous work says whether these came in time.
    void onAsyncAccess(const Warp& /*warp*/, const Instruction& /*step*/, const AsyncAccess& access) override {
        const Pieces& pieces = access.pieces;
        for (const std::uint32_t offset :
             access.kind == AccessKind::Load ? std::span<const std::uint32_t>() : pieces.offsets)
            std::memset(m_shared[pieces.region->index].data() + offset, 1, pieces.bytes);
    }

    void onVisit(const Warp& warp, const Instruction& step, const Access& access) override {
        onAccess(warp, step, access);
    }

    void onAccess(const Warp& warp, const Instruction& step, const Access& access) override {
        const ptx::Space space = access.region.space;
        if (!caresAbout(access.region, access.kind))
            return;
        const ZeroedMemory& memory = (space == ptx::Space::Shared ? m_shared : m_local)[access.region.index];
        const Marks marks(memory.data(), memory.size());
        if (access.kind != AccessKind::Store && !step.isSpeculative && !isAllMarked(access.region, marks) &&
            !startsAreMarked(access, step, marks))
            forEachLane(access.lanes, [&](unsigned lane) { checkRead(warp, step, access, lane, marks); });
        if (access.kind == AccessKind::Load)
            return;
        const int mark = access.phase == Access::Phase::Started ? awaited : 1;
        if (mark == awaited && space == ptx::Space::Shared)
            m_markedBytes[access.region.index] = neverAgain;
        if (access.bytes == 4)
            forEachLaneUnrolled(access.lanes,
                                [&](unsigned lane) { std::memset(&marks[access.offsets[lane]], mark, 4); });
        else
            forEachLane(access.lanes,
                        [&](unsigned lane) { std::memset(&marks[access.offsets[lane]], mark, access.bytes); });
    }

private:
    static unsigned elementBytes(const Access& access, const Instruction& step) {
        return step.elementBytes != 0 ? std::min<unsigned>(step.elementBytes, access.bytes)
                                      : std::min(access.bytes, 4U);
    }

    /// A tile is mostly filled before any of it is read.
    bool isAllMarked(const Region& region, Marks marks) {
        if (region.space != ptx::Space::Shared)
            return false;
        constexpr std::uint64_t markedWord = 0x0101010101010101;
        std::size_t& marked = m_markedBytes[region.index];
        while (marked + sizeof markedWord <= marks.size() && loadRaw<std::uint64_t>(&marks[marked]) == markedWord)
            marked += sizeof markedWord;
        return marked == marks.size();
    }

    /// The common case, in which the first byte of every element shows that there is nothing to report.
    static bool startsAreMarked(const Access& access, const Instruction& step, Marks marks) {
        unsigned all = 1;
        for (unsigned start = 0; start < access.bytes; start += elementBytes(access, step))
            forEachLaneUnrolled(access.lanes, [&](unsigned lane) { all &= marks[access.offsets[lane] + start]; });
        return all != 0;
    }

    /// A struct may be copied with its padding and its unset members. In shared memory some other part of it must
    /// have been written. A local struct, even an empty one of one byte, is often copied before it is filled.
    static bool isHarmlessCopy(const Instruction& step, const Access& access, std::int64_t offset, Marks marks) {
        const bool mayBeStruct =
            access.bytes == 1 || step.use.copyEnd - step.use.copyStart > std::int64_t{elementBytes(access, step)};
        return (access.region.space == ptx::Space::Local && (mayBeStruct || step.borrowsSite)) ||
               isAnyMarked(marks, offset + step.use.copyStart, offset + step.use.copyEnd);
    }

    /// An element counts only if none of it was written, since a wide load may carry a narrow member.
    void checkRead(const Warp& warp, const Instruction& step, const Access& access, unsigned lane, Marks marks) {
        const std::int64_t size = elementBytes(access, step);
        const auto offset = static_cast<std::int64_t>(access.offsets[lane]);
        for (unsigned element = 0; element < access.bytes / size; ++element) {
            const std::int64_t start = offset + element * size;
            if (!hasLane(step.use.usedElements, element) || isAnyMarked(marks, start, start + size))
                continue;
            if (hasLane(step.use.copiedElements, element) && isHarmlessCopy(step, access, offset, marks))
                continue;
            if (m_handedOn && warp.block == &m_block && step.effect == Effect::Loads && marks[start] != awaited) {
                m_handedOn->push_back({lane, element});
                continue;
            }
            // The optimiser loads a callee's result whether or not the callee has set it.
            if (!m_handedOn && access.region.space == ptx::Space::Local && m_block.program().functions.size() > 1)
                return;

            warp.block->report(warp.block->keyOf(FindingKind::Uninitialized, warp, step, lane), [&] {
                const std::string action =
                    fmt::format("{} {}", warp.block->describeThread(warp, lane), pastTenseOf(access.kind));
                if (marks[start] == awaited)
                    return fmt::format(
                        "{} {} while an asynchronous copy to it was on its way. Wait for the copy first.", action,
                        describeElement(access.region, step, start));
                if (access.region.space == ptx::Space::Local)
                    return action + " a local variable, or an element of a local array, that it had not set.";
                return fmt::format("{} {}, which no thread had written. Shared memory does not start as zeros.", action,
                                   describeElement(access.region, step, start));
            });
            return;
        }
    }

    const Block& m_block;

    std::shared_ptr<UnwrittenReads> m_handedOn;
    std::vector<std::size_t> m_markedBytes; ///< At the start of each shared array, at least.
    std::vector<ZeroedMemory> m_shared;
    std::vector<ZeroedMemory> m_local;
};

} // namespace

std::unique_ptr<Observer> makeInitialisationCheck(const Block& block, std::shared_ptr<UnwrittenReads> handedOn) {
    return std::make_unique<InitialisationCheck>(block, std::move(handedOn));
}

} // namespace kp::sim

#include "core/sim/checks/checks.h"
#include "core/sim/checks/wording.h"
#include "core/sim/exec/block.h"

#include "core/base/text.h"
#include "core/sim/exec/address_map.h"
#include <fmt/format.h>

namespace kp::sim {
namespace {

std::string_view nameOf(ptx::Space space) {
    switch (space) {
    case ptx::Space::Shared:
        return "shared";
    case ptx::Space::Local:
        return "local";
    case ptx::Space::Constant:
        return "constant";
    default:
        return "global";
    }
}

std::string describeLocalOverrun(const BadAccess& access) {
    if (access.offset < 0)
        return fmt::format("{} bytes before the start of its local variables. Check the index into a local array.",
                           -access.offset);
    return fmt::format("at byte {} of its local variables, but they have {} bytes. Check the index into a local array.",
                       access.offset, access.regionBytes);
}

/// Linux gives a program its variables, its heap and its stack above this.
bool isHostPointer(const BadAccess& access) {
    constexpr std::uint64_t lowestUsual = 0x5500'0000'0000;
    return access.problem == BadAccess::Problem::NoRegion && access.address >= lowestUsual &&
           access.address < addresses::hostAddressEnd;
}

FindingKind kindOf(const BadAccess& access) {
    using enum BadAccess::Problem;
    if (isHostPointer(access))
        return FindingKind::HostPointer;
    if (access.problem == OutOfBounds && access.region->isFreed)
        return FindingKind::UseAfterFree;
    if (access.problem == OutOfBounds || access.problem == NoRegion)
        return FindingKind::OutOfBounds;
    return access.problem == Misaligned ? FindingKind::Misaligned : FindingKind::Fault;
}

class BoundsCheck : public Observer {
public:
    explicit BoundsCheck(const Block& block) : m_block(block) {}

    void onBadAccess(const Warp& warp, const Instruction& step, const BadAccess& access) override {
        m_block.report(m_block.keyOf(kindOf(access), warp, step, access.lane), [&] {
            return fmt::format("{} {} {}", m_block.describeThread(warp, access.lane), pastTenseOf(access.kind),
                               describe(step, access));
        });
    }

private:
    std::string describe(const Instruction& step, const BadAccess& access) const {
        constexpr std::uint64_t nearNull = 1ULL << 32U;
        const bool isShared = access.region != nullptr ? access.region->space == ptx::Space::Shared
                                                       : addresses::isSharedSlot(addresses::slotOf(access.address));
        const std::uint64_t blocks = m_block.launch().geometry.blocksInCluster();
        if (const std::uint32_t rank = addresses::rankOfShared(access.address);
            isShared && m_block.program().hasAsyncWork && rank >= blocks && rank <= addresses::mostRanks)
            return fmt::format("shared memory of the block of rank {}, but its cluster has {}.", rank,
                               counted(blocks, "block"));
        switch (access.problem) {
        case BadAccess::Problem::OutOfBounds:
            return access.region->space == ptx::Space::Local ? describeLocalOverrun(access)
                                                             : describeOverrun(step, access);
        case BadAccess::Problem::Misaligned:
            return fmt::format(
                "{0} bytes at byte {1} of {2}, but an access of {0} bytes needs an address that is a multiple of {0}.",
                access.bytes, access.offset, access.region->name);
        case BadAccess::Problem::ReadOnly:
            return fmt::format("{}, which is constant.", describeElement(*access.region, step, access.offset));
        case BadAccess::Problem::WrongSpace:
            return fmt::format("{} memory, with an instruction that cannot reach it.", nameOf(access.region->space));
        default:
            if (access.space == ptx::Space::Shared)
                return fmt::format("address {:#x}, which is far from every shared array.", access.address & UINT32_MAX);
            if (isHostPointer(access))
                return "the host's memory, which a kernel cannot reach. Pass it memory from cudaMalloc or "
                       "cudaMallocManaged.";
            if (access.address < nearNull)
                return fmt::format("address {:#x}, through a null pointer or one that was never set.", access.address);
            return fmt::format("address {:#x}, which is far from every buffer.", access.address);
        }
    }

    std::string describeOverrun(const Instruction& step, const BadAccess& access) const {
        const Region& region = *access.region;
        if (region.isFreed)
            return fmt::format("{}, which had been freed.", region.name);
        const std::int64_t size = elementBytesOf(region, step);
        const auto end = static_cast<std::int64_t>(region.bytes);
        const std::int64_t elements = end / size;
        const bool straddles = access.offset >= 0 && access.offset < end;
        std::string text = describeElement(region, step, access.offset);
        if (straddles && access.bytes > size)
            text += " to " + describeElement(region, step, access.offset + access.bytes - 1);
        text += fmt::format(", but {} has {} element{}", region.name, elements, elements == 1 ? "" : "s");
        if (region.space == ptx::Space::Shared &&
            m_block.program().sharedArrays[region.index].kind == SharedArray::Kind::Dynamic)
            text += fmt::format(": the launch gives it {} bytes of dynamic shared memory", region.bytes);
        else if (region.elementBytes == 0) // The PTX does not say what rows or structs the source declared.
            text += fmt::format(" of {}", counted(static_cast<std::uint64_t>(size), "byte"));
        return text + '.';
    }

    const Block& m_block;
};

} // namespace

std::unique_ptr<Observer> makeBoundsCheck(const Block& block) {
    return std::make_unique<BoundsCheck>(block);
}

} // namespace kp::sim

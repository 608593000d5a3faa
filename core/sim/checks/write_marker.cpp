#include "core/sim/checks/checks.h"
#include "core/sim/exec/block.h"

namespace kp::sim {

namespace {

class WriteMarker final : public Observer {
public:
    explicit WriteMarker(const Block& block) : m_block(block) {}

    bool wantsAccesses() const override { return true; }

    bool caresAbout(const Region& region, AccessKind kind) const override {
        return region.writtenBytes && !region.writtenBytes->isComplete() &&
               (kind != AccessKind::Load || region.writtenBytes->startsUndefined());
    }

    void onAccess(const Warp& /*warp*/, const Instruction& step, const Access& access) override {
        if (!caresAbout(access.region, access.kind))
            return;
        WrittenBytes& written = *access.region.writtenBytes;
        const unsigned size =
            step.elementBytes != 0 ? std::min<unsigned>(step.elementBytes, access.bytes) : access.bytes;
        if (access.kind != AccessKind::Store && written.startsUndefined() && !access.isTexel) {
            bool isAllWritten = true;
            for (unsigned start = 0; start < access.bytes; start += size)
                forEachLane(access.lanes, [&](unsigned lane) {
                    isAllWritten = isAllWritten && written.isAnyWritten(access.offsets[lane] + start, size);
                });
            if (!isAllWritten)
                m_block.noteSuspicion(step.site);
        }
        if (access.kind == AccessKind::Load)
            return;
        forEachLane(access.lanes, [&](unsigned lane) { written.mark(access.offsets[lane], access.bytes); });
        if (written.storeBytes == 0)
            written.storeBytes = size;
        if (access.kind == AccessKind::Atomic && !written.hasAtomics)
            written.hasAtomics = true;
    }

private:
    const Block& m_block;
};

} // namespace

std::unique_ptr<Observer> makeWriteMarker(const Block& block) {
    return std::make_unique<WriteMarker>(block);
}

} // namespace kp::sim

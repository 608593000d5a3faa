#include "core/sim/exec/shortcuts.h"

namespace kp::sim {

void moveWindow(Warp& warp, const Instruction& step) {
    Block& block = *warp.block;
    // A kernel that allocates or frees memory moves the regions of global memory.
    if (block.program().usesRuntime && step.address.space != ptx::Space::Shared)
        return;
    const AccessKind kind = step.effect == Effect::Loads ? AccessKind::Load : AccessKind::Store;
    const std::uint64_t bytes = step.elementBytes * step.operands.size();
    const std::uint64_t address = addressOf(warp, step.address, firstLane(warp.active));
    const auto [region, origin] = windowAt(warp, step.address.space, address);
    if (region == nullptr || region->space == ptx::Space::Local || !allows(*region, kind) ||
        (region->owner != nullptr && region->owner != &block))
        return;
    // The general handler is then sure to note that the region has been written.
    if (const std::uint64_t offset = address - origin; offset % bytes != 0 || offset / bytes >= region->bytes / bytes)
        return;
    const std::uint64_t start = step.address.space == ptx::Space::Shared ? region->sharedOffset : origin;
    const bool writesHost = kind == AccessKind::Store && region->hostAddress != 0;
    warp.windows[step.window] = {.bias = static_cast<std::uint64_t>(step.address.displacement) - start,
                                 .accesses = region->bytes / bytes,
                                 .data = region->data,
                                 .region = region,
                                 .hostWrites = writesHost ? &block.hostWritesTo(*region) : nullptr,
                                 .isWatched = block.isWatched(*region, kind)};
}

} // namespace kp::sim

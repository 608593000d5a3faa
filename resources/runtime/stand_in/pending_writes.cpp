// Work is done as soon as it is queued, so a program that forgets to wait would find its results ready, and seem right.
// The pages that the work wrote are therefore closed until the host has waited, and touching them is a finding.

#include "resources/runtime/stand_in/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <mutex>

namespace kp::runtime {
namespace {

struct PendingWrite {
    Range range;
    std::uint64_t stream;
    std::uint64_t position; ///< In its stream.
    Callers callers;
};

struct PendingWrites {
    std::mutex mutex; ///< Any thread may touch a page, also while another is inside a call.
    std::vector<PendingWrite> writes;
};

/// Beyond these, the oldest goes unwatched.
constexpr std::size_t mostPendingWrites = 256;

template <typename Predicate>
void releaseIf(const Predicate& isDone) {
    std::vector<PendingWrite>& writes = only<PendingWrites>().writes;
    const auto done = std::stable_partition(writes.begin(), writes.end(), std::not_fn(isDone));
    if (done == writes.end())
        return;
    std::for_each(done, writes.end(), [](const PendingWrite& each) { setAccess(each.range, true); });
    writes.erase(done, writes.end());
    for (const PendingWrite& each : writes) // It may share a page with one of those.
        setAccess(each.range, false);
}

} // namespace

void holdBack(Range written, const Stream& stream) {
    if (!isSharedMemory(written.address))
        return;
    const std::lock_guard lock(only<PendingWrites>().mutex);
    std::vector<PendingWrite>& writes = only<PendingWrites>().writes;
    const PendingWrite write{written, stream.id, stream.clock.at(stream.id), currentCallers()};
    for (PendingWrite& each : writes) {
        if (each.stream == stream.id && each.range.address == written.address && each.range.bytes == written.bytes) {
            each = write;
            return;
        }
    }
    if (writes.size() == mostPendingWrites)
        releaseIf(
            [oldest = writes.front().range.address](const PendingWrite& each) { return each.range.address == oldest; });
    writes.push_back(write);
    setAccess(written, false);
}

void releaseUpTo(const Clock& clock) {
    const std::lock_guard lock(only<PendingWrites>().mutex);
    releaseIf([&](const PendingWrite& each) {
        const auto reached = clock.find(each.stream);
        return reached != clock.end() && reached->second >= each.position;
    });
}

void releaseAll() {
    const std::lock_guard lock(only<PendingWrites>().mutex);
    releaseIf([](const PendingWrite& /*write*/) { return true; });
}

bool resolveFault(std::uint64_t address) {
    if (!isSharedMemory(address))
        return false;
    std::unique_lock lock(only<PendingWrites>().mutex);
    const std::vector<PendingWrite>& writes = only<PendingWrites>().writes;
    const auto holds = [address](const PendingWrite& each) { return address - each.range.address < each.range.bytes; };
    if (const auto early = std::find_if(writes.begin(), writes.end(), holds); early != writes.end()) {
        const NoteEarlyAccess note{address, early->callers};
        releaseIf(holds);
        lock.unlock();
        tell(note);
    } else {
        lock.unlock();
        if (static_cast<MemoryKind>(tell(DescribePointer{address}).value) == MemoryKind::Pageable)
            return false;
    }
    setAccess({address, 1}, true);
    return true;
}

} // namespace kp::runtime

// Work is done as soon as it is queued, so a program that forgets to wait would find its results ready, and seem right.
// The pages that the work used are therefore closed until the host has waited, and touching its bytes is a finding.

#include "resources/runtime/stand_in/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <utility>

namespace kp::runtime {
namespace {

struct PendingUse {
    Range range;
    Use use;
    std::uint64_t stream;
    std::uint64_t position; ///< In its stream.
    Callers callers;
};

struct PendingWork {
    std::mutex mutex; ///< Any thread may touch a page, also while another is inside a call.
    std::vector<PendingUse> uses;
    Clock awaited;
    int stepsLeft = 100'000; ///< Each takes some microseconds.
};

/// Beyond these, the oldest goes unwatched.
constexpr std::size_t mostPendingUses = 256;

bool sharePage(Range one, Range other) {
    const auto page = static_cast<std::uint64_t>(getpagesize());
    return one.address / page <= (other.address + other.bytes - 1) / page &&
           other.address / page <= (one.address + one.bytes - 1) / page;
}

/// Protects the pages of `range` as the pending work needs.
void closePagesOf(Range range) {
    for (const Use use : {Use::Read, Use::Written}) { // The stricter comes last.
        for (const PendingUse& each : only<PendingWork>().uses) {
            if (each.use != use || !sharePage(each.range, range))
                continue;
            const auto page = static_cast<std::uint64_t>(getpagesize());
            const std::uint64_t start = std::max(each.range.address, range.address / page * page);
            const std::uint64_t end =
                std::min(each.range.address + each.range.bytes, (range.address + range.bytes + page - 1) / page * page);
            setAccess({start, end - start}, use == Use::Read ? PROT_READ : PROT_NONE);
        }
    }
}

template <typename Predicate>
void releaseIf(const Predicate& isDone) {
    std::vector<PendingUse>& uses = only<PendingWork>().uses;
    const auto first = std::stable_partition(uses.begin(), uses.end(), std::not_fn(isDone));
    const std::vector<PendingUse> done(first, uses.end());
    uses.erase(first, uses.end());
    for (const PendingUse& each : done) {
        setAccess(each.range, PROT_READ | PROT_WRITE);
        closePagesOf(each.range);
    }
}

bool covers(const Clock& clock, std::uint64_t stream, std::uint64_t position) {
    const auto reached = clock.find(stream);
    return reached != clock.end() && reached->second >= position;
}

#ifdef __x86_64__
constexpr greg_t trapFlag = 0x100;
thread_local Range steppedOn{};

bool isStore(const mcontext_t& machine) {
    return (machine.gregs[REG_ERR] & 2) != 0;
}

/// Lets one instruction use a closed page, which is then closed again.
void stepOver(std::uint64_t address, mcontext_t& machine) {
    const std::uint64_t end = std::max(address + 1, steppedOn.address + steppedOn.bytes);
    steppedOn.address = steppedOn.bytes > 0 ? std::min(address, steppedOn.address) : address;
    steppedOn.bytes = end - steppedOn.address;
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int /*signal*/, siginfo_t* /*info*/, void* context) {
        static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL] &= ~trapFlag;
        const std::lock_guard lock(only<PendingWork>().mutex);
        if (steppedOn.bytes == 0) { // The program's own trap.
            std::signal(SIGTRAP, SIG_DFL);
            std::raise(SIGTRAP);
        }
        closePagesOf(std::exchange(steppedOn, {}));
    };
    sigaction(SIGTRAP, &action, nullptr);
    machine.gregs[REG_EFL] |= trapFlag;
}
#else
// The page then stays open, and only results that are used too early are found.
bool isStore(const mcontext_t& /*machine*/) {
    return false;
}

void stepOver(std::uint64_t /*address*/, mcontext_t& /*machine*/) {}
#endif

} // namespace

void holdBack(Range range, Use use, const Stream& stream) {
    if (!isSharedMemory(range.address))
        return;
    const std::lock_guard lock(only<PendingWork>().mutex);
    std::vector<PendingUse>& uses = only<PendingWork>().uses;
    const PendingUse pending{range, use, stream.id, stream.clock.at(stream.id), currentCallers()};
    for (PendingUse& each : uses) {
        if (each.stream == stream.id && each.use == use && each.range.address == range.address &&
            each.range.bytes == range.bytes) {
            each = pending;
            return;
        }
    }
    if (uses.size() == mostPendingUses)
        releaseIf(
            [oldest = uses.front().range.address](const PendingUse& each) { return each.range.address == oldest; });
    uses.push_back(pending);
    closePagesOf(range);
}

void releaseUpTo(const Clock& clock) {
    const std::lock_guard lock(only<PendingWork>().mutex);
    join(only<PendingWork>().awaited, clock);
    releaseIf([&](const PendingUse& each) { return covers(clock, each.stream, each.position); });
}

void releaseAll() {
    const std::lock_guard lock(only<PendingWork>().mutex);
    join(only<PendingWork>().awaited, queuedSoFar());
    releaseIf([](const PendingUse& /*use*/) { return true; });
}

Clock awaitedSoFar() {
    const std::lock_guard lock(only<PendingWork>().mutex);
    return only<PendingWork>().awaited;
}

bool wasAwaited(const Clock& clock) {
    const std::lock_guard lock(only<PendingWork>().mutex);
    return std::all_of(clock.begin(), clock.end(),
                       [](const auto& each) { return covers(only<PendingWork>().awaited, each.first, each.second); });
}

bool resolveFault(std::uint64_t address, mcontext_t& machine) {
    if (!isSharedMemory(address))
        return false;
    PendingWork& work = only<PendingWork>();
    std::unique_lock lock(work.mutex);
    const auto collides = [&](const PendingUse& each) {
        return address - each.range.address < each.range.bytes && (each.use == Use::Written || isStore(machine));
    };
    const auto isBeside = [&](const PendingUse& each) { return sharePage(each.range, {address, 1}); };
    if (const auto early = std::find_if(work.uses.begin(), work.uses.end(), collides); early != work.uses.end()) {
        const NoteEarlyAccess note{address, early->use, early->callers};
        releaseIf(collides);
        lock.unlock();
        tell(note);
    } else if (std::any_of(work.uses.begin(), work.uses.end(), isBeside)) {
        if (work.stepsLeft > 0) {
            --work.stepsLeft;
            stepOver(address, machine);
        }
    } else {
        lock.unlock();
        if (static_cast<MemoryKind>(tell(DescribePointer{address}).value) == MemoryKind::Pageable)
            return false;
    }
    setAccess({address, 1}, PROT_READ | PROT_WRITE);
    return true;
}

} // namespace kp::runtime
